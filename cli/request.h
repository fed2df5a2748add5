/* What the command line asks for. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "config/variables.h"

enum { EXIT_MISSING = 1, EXIT_USAGE = 2 };

enum command { CAT = 1, STATS = 2, TRACE = 4, DOCTOR = 8, RUN = 16 };

struct request {
    char **files; /* or a program and its arguments */
    size_t file_count;
    const char *output; /* a reader's path; NULL for a standard stream */
    struct parsed_options parsed;
    struct policy policy; /* made from those */
    uint64_t launch;      /* or CUO_NEVER for all */
    size_t top;
    enum { LAST_NONE, LAST_BLOCK, LAST_WARP } last;
    bool raw, follows, tap_only;
    struct buffer kernels; /* globs, each with a newline */
};

/* `words` starts with the command's name. Exits after --help, or a mistake. */
void read_request(struct request *request, enum command command, int count, char **words);
_Noreturn void show_help(void);
_Noreturn void show_version(void);
_Noreturn void refuse_usage(const char *format, ...) CUOUT_DETAIL_LIKE_PRINTF(1);

/* Each gives the exit status. */
int run_cat(const struct request *request);
int run_stats(const struct request *request);
int run_last(const struct request *request);
int run_trace(const struct request *request);
int run_doctor(void);
int run_program(struct request *request); /* becomes the program, or exits */

#endif
