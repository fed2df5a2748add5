/* cuout run, which is only for Linux. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "request.h"

/* Replaces this process with the request's program. Exits if the program cannot be started. */
_Noreturn void run_program(struct request *request);

#endif
