/* cuout run, which is only for Linux. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "request.h"

/*
 * Replaces this process with the request's program. If the output is a capture file, runs the program as a child
 * instead, and ends as it did. Exits if the program cannot be started.
 */
_Noreturn void run_program(struct request *request);

#endif
