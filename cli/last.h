/* cuout stats --last. */
#ifndef CLI_LAST_H
#define CLI_LAST_H

#include "request.h"

/* Prints the last message of each block or warp in the request's capture files. Returns the exit status. */
int run_last(const struct request *request);

#endif
