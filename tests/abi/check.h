/*
 * Cases and checks for files that are compiled with a release's headers. The other tests' helpers cannot serve there:
 * they use today's interface, and pass today's structs. These checks need neither cmocka nor nvcc.
 */
#ifndef CHECK_H
#define CHECK_H

#include <cuout.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
/* Adds a case to the program. tests/host/support.c and gpu/main.c each define it, with a main function. */
void enrol(const char *name, void (*run)(void), bool is_child);
#ifdef __cplusplus
}
#endif

#define CASE(name)                                              \
    static void name(void);                                     \
    __attribute__((constructor)) static void enrol_##name(void) \
    {                                                           \
        enrol(#name, name, false);                              \
    }                                                           \
    static void name(void)

static inline void check_text(bool holds, const char *file, int line, const char *got, const char *wanted)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: got [%.2000s], wanted [%s]\n  last error: %s\n", file, line, got, wanted,
            cuout_last_error());
    _Exit(EXIT_FAILURE);
}

static inline void check_number(const char *file, int line, long long got, long long wanted)
{
    char texts[2][24];
    if (got == wanted)
        return;
    snprintf(texts[0], sizeof texts[0], "%lld", got);
    snprintf(texts[1], sizeof texts[1], "%lld", wanted);
    check_text(false, file, line, texts[0], texts[1]);
}

static inline void check_words(const char *file, int line, const char *text, const char *words, bool is_whole)
{
    check_text(is_whole ? !strcmp(text, words) : strstr(text, words) != NULL, file, line, text, words);
}

#define CHECK(condition) check_text(!!(condition), __FILE__, __LINE__, "false", #condition)
#define SAME(got, wanted) check_number(__FILE__, __LINE__, (long long)(got), (long long)(wanted))
#define OK(call) SAME(call, CUOUT_OK)
#define SAME_TEXT(got, wanted) check_words(__FILE__, __LINE__, got, wanted, true)
#define HAS(text, words) check_words(__FILE__, __LINE__, text, words, false)

/* A memory output, and its handle. */
struct memory {
    cuout_output *out;
    cuout_handle handle;
};

static inline struct memory new_memory(const cuout_options *options)
{
    struct memory memory;
    OK(cuout_open_memory(&memory.out, options));
    OK(cuout_get_handle(memory.out, &memory.handle));
    return memory;
}

/* Syncs, and returns the text that has come since the last call for this output. */
static inline const char *take_text(struct memory memory)
{
    static char *copy;
    const char *text;
    size_t size;
    OK(cuout_sync(NULL));
    OK(cuout_memory_view(memory.out, &text, &size));
    free(copy);
    copy = (char *)malloc(size + 1);
    if (!copy)
        abort();
    memcpy(copy, text, size + 1);
    OK(cuout_memory_clear(memory.out));
    return copy;
}

/* Returns an output's statistics, or with NULL the totals. */
static inline cuout_stats read_stats(cuout_output *out)
{
    cuout_stats stats = CUOUT_STATS_INIT;
    OK(out ? cuout_get_stats(out, &stats) : cuout_get_totals(&stats));
    return stats;
}

#endif
