/* The calls that a test can ask a side to make. calls.h has their sites. */
#ifndef CALL_H
#define CALL_H

/* Each call is given a handle and a number. */
enum call {
    CALL_NUMBER,     /* prints the number on a line */
    CALL_DEFAULT,    /* prints the number to the default output */
    CALL_VALUES,     /* prints values of many types */
    CALL_STRINGS,    /* prints strings, with the number as a width */
    CALL_RUN_FORMAT, /* prints with a format that is not a literal, and that is NULL if the number is zero */
    CALL_AT,         /* logs a warning, with the number as its line */
    CALL_LEVEL,      /* logs, with the number as its level */
    CALL_ONCE,       /* logs the number once */
    CALL_SHARED,     /* prints the number from an inline function that all sides define */
    CALL_CHECK,      /* checks that the number is zero */
    CALL_ASSERT,     /* asserts that the number is zero */
    CALL_RECORD,     /* writes the number as a record of RECORD_WORDS ints that count up from it */
    CALL_FLOOD       /* prints the number on a line, with the end of FLOOD_LETTERS after it if it is odd */
};

#define FLOOD_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789"
enum { RECORD_WORDS = 5, FLOOD_CHOICES = 37 };

/* In a grid, thread t's call in round r has the number t * ROUNDS + r. A block is one warp, 8 threads wide. */
enum { ROUNDS = 32, BLOCK_THREADS = 32, BLOCK_WIDTH = 8 };

#endif
