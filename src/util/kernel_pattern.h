/* Matches a kernel's name against the glob of a --kernel option. */
#ifndef CUO_UTIL_KERNEL_PATTERN_H
#define CUO_UTIL_KERNEL_PATTERN_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Returns the offset of the `open` that pairs with a `close` at the end of `text`, or `size` if there is none. */
static inline size_t cuo_before_brackets(const char *text, size_t size, char open, char close)
{
    size_t depth = 0;
    for (size_t at = size; at-- && text[size - 1] == close;)
        if (!(depth += (size_t)((text[at] == close) - (text[at] == open))))
            return at;
    return size;
}

/*
 * Returns true if `glob` matches a demangled name, with or without its namespaces and its template arguments.
 * `glob_test` is the system's test of one text. Returns false if there is no memory.
 */
static inline bool cuo_kernel_matches(bool (*glob_test)(const char *glob, const char *text), const char *glob,
                                      const char *name)
{
    char *without_arguments = strdup(name);
    bool matches = false;
    if (without_arguments)
        without_arguments[cuo_before_brackets(name, strlen(name), '<', '>')] = '\0';
    for (const char *part = without_arguments; part && !matches; part = (part = strstr(part, "::")) ? part + 2 : NULL)
        matches = glob_test(glob, part) || glob_test(glob, name + (part - without_arguments));
    free(without_arguments);
    return matches;
}

#endif
