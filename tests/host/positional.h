/* Random formats with positions, for one list of arguments. */
#ifndef POSITIONAL_H
#define POSITIONAL_H

#include <stdio.h>
#include <string.h>

/* This is also how CUDA's printf lays them out. The two ints serve as stars too. */
typedef struct positional_arguments {
    int width;
    const char *first_text;
    double real;
    int precision;
    long long wide;
    unsigned narrow;
    const char *second_text;
} positional_arguments;

#define POSITIONAL_ARGUMENTS(a) \
    (a).width, (a).first_text, (a).real, (a).precision, (a).wide, (a).narrow, (a).second_text

/* Returns a format that names every argument, some of them several times. It is valid until the next call. */
static inline const char *random_positional_format(int (*below)(int))
{
    static const char *const endings[][4] = {
        {"d", "b", "hhx", "i"},      {"s", "s", "s", "p"},   {"f", "g", "e", "a"}, {"d", "hd", "B", "o"},
        {"lld", "llb", "llx", "lB"}, {"u", "b", "hhb", "X"}, {"s", "p", "s", "s"}};
    static const char *const flags[] = {"", "", "-", "#", "+"}, *const widths[] = {"", "9", "*1$", "*4$"},
                             *const precisions[] = {"", "", ".0", ".3", ".12", ".*4$", ".*1$"};
    static char format[2000];
    int has_stars = below(2), size = 0;
    for (unsigned unused = 0x7f; unused;) {
        int at = below(7);
        while (size > 200 && !(unused >> at & 1))
            at = below(7);
        unused &= ~(1u << at);
        size += snprintf(format + size, sizeof format - (size_t)size, "%%%d$%s%s%s%s|", at + 1, flags[below(5)],
                         widths[below(has_stars ? 4 : 2)], precisions[below(has_stars ? 7 : 5)], endings[at][below(4)]);
    }
    return format;
}

#endif
