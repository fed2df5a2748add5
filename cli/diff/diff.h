/* cuout diff. */
#ifndef CLI_DIFF_DIFF_H
#define CLI_DIFF_DIFF_H

#include "../request.h"

/* As diff(1) has them. */
enum { EXIT_SAME, EXIT_DIFFERENT, EXIT_TROUBLE };

/* Compares the request's two files, and returns the exit status. */
int run_diff(const struct request *request);

#endif
