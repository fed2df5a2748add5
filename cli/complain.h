/* The command's diagnostics, and its exit statuses. */
#ifndef CLI_COMPLAIN_H
#define CLI_COMPLAIN_H

#include <cuout.h>

enum {
    EXIT_MISSING = 1, /* the result is incomplete, or a check failed */
    EXIT_USAGE = 2    /* the command line or a variable is wrong */
};

/* The exit status when the output cannot be written, or memory runs out. It is EXIT_MISSING, except under diff. */
extern int failure_status;

/* Prints a line on stderr, after "cuout: " and with its control characters escaped. */
void complain(const char *format, ...) CUOUT_DETAIL_LIKE_PRINTF(1);

/* Prints a line on stderr and a pointer to --help, and exits with EXIT_USAGE. */
_Noreturn void refuse_usage(const char *format, ...) CUOUT_DETAIL_LIKE_PRINTF(1);

/* Reports that memory has run out, and exits with failure_status. */
_Noreturn void run_out_of_memory(void);

/* Calls run_out_of_memory if an allocation's result is false or NULL. */
#define need_memory(had_enough) ((had_enough) ? (void)0 : run_out_of_memory())

#endif
