/* What the command line asks for. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "config/variables.h"
#include "util/words.h"

/* Each command is a bit, so that an option can name the set of commands that take it. */
enum command { CAT = 1, STATS = 2, TRACE = 4, DOCTOR = 8, RUN = 16, WHERE = 32, DIFF = 64, TENSORS = 128 };

/* Each command's name and its `enum command`. A NULL name ends the table. */
extern const struct unit_word command_names[];

/* How far apart two floating-point numbers can be for diff to count them as the same. */
struct tolerance {
    bool is_given;
    uint64_t ulps;
    double relative, absolute;
};

struct request {
    char **files; /* the capture files; for run, the program and its arguments; for where, the jobs */
    size_t file_count;
    const char *output; /* -o's path for cat, stats and trace; NULL for stdout or stderr */
    struct parsed_options parsed;
    struct policy policy; /* made from `parsed` */
    bool has_launch;      /* --launch has chosen one launch */
    uint64_t launch;
    bool has_rank; /* --rank has chosen one rank */
    int rank;
    uint64_t from, until; /* the part of a trace to show, in nanoseconds from its first span or note */
    struct tolerance tolerance;
    bool any_order; /* diff can match launches by their values */
    bool has_top;
    size_t top; /* the rows to show in each list */
    enum { LAST_NONE, LAST_BLOCK, LAST_WARP } last;
    bool raw, follows, tap_only;
    bool wants_nan, wants_first, wants_values; /* --nan, --first and --values */
    struct buffer sites;                       /* a struct place_pattern for each --site */
    struct buffer kernels;                     /* the globs of --kernel, each followed by a newline */
};

/*
 * Fills in `request` from the `count` arguments in `words`, of which the first is the command's name. Exits after
 * --help, --version or a usage error.
 */
void read_request(struct request *request, enum command command, int count, char **words);

#endif
