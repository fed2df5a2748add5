/* cuout cat. */
#ifndef CLI_CAT_H
#define CLI_CAT_H

#include "request.h"

/* Prints the request's capture files as a live output would have. Returns the exit status. */
int run_cat(const struct request *request);

#endif
