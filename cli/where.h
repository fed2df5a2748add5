/* The where command. */
#ifndef CLI_WHERE_H
#define CLI_WHERE_H

#include "request.h"

/* Shows the notes of the jobs in `request`, or with none lists this user's jobs. Returns the exit status. */
int run_where(const struct request *request);

#endif
