/* Checks what grids have printed with CALL_FLOOD. */
#ifndef FLOOD_H
#define FLOOD_H

#include "call.h"
#include "check.h"

/*
 * Checks that the text has a whole line for each round of each of `threads`, with each thread's rounds in order.
 * Returns how often the text changes between the first half of the threads and the second.
 */
static inline int check_flood(const char *text, int threads)
{
    int *rounds = (int *)calloc((size_t)threads, sizeof *rounds), changes = 0, half = 0;
    while (*text) {
        char line[64], wanted[64];
        size_t size = 0;
        for (char last = 0; size < sizeof line - 1 && *text && last != '\n';)
            line[size++] = last = *text++;
        line[size] = 0;
        int number = (int)strtol(line, NULL, 10), thread = number / ROUNDS;
        CHECK(rounds && number >= 0 && thread < threads);
        SAME(number % ROUNDS, rounds[thread]++);
        if (number % 2)
            snprintf(wanted, sizeof wanted, "%d %s\n", number, &FLOOD_LETTERS[number % FLOOD_CHOICES]);
        else
            snprintf(wanted, sizeof wanted, "%d\n", number);
        SAME_TEXT(line, wanted);
        changes += half != thread * 2 / threads;
        half = thread * 2 / threads;
    }
    for (int thread = 0; thread < threads; thread++)
        SAME(rounds[thread], ROUNDS);
    free(rounds);
    return changes;
}

#endif
