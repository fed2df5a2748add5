/* The value of a --site option: a file, a line or a range of lines, or both. */
#ifndef CLI_PLACE_PATTERN_H
#define CLI_PLACE_PATTERN_H

#include "util/buffer.h"

struct place_pattern {
    const char *file;          /* with forward slashes; empty for any file */
    int first_line, last_line; /* 0 and INT_MAX for any line */
};

/*
 * Parses solve.cu, solve.cu:41, solve.cu:40-50 or :41, or a place as a compiler prints it: solve.cu:41:7: or
 * solve.cu(41). The result lasts until the process ends. Exits after a usage error.
 */
struct place_pattern read_place_pattern(const char *text);

/* Returns true if the lines match, and one of the two paths ends with the other. The pattern's can be a glob. */
bool place_matches(const struct place_pattern *pattern, struct span file, int line);

#endif
