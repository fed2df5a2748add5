/* cuout trace. */
#ifndef CLI_TRACE_H
#define CLI_TRACE_H

#include "request.h"

/* Prints the request's capture files as a timeline. Returns the exit status. */
int run_trace(const struct request *request);

#endif
