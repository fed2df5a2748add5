/* The examples' error handling: a failed cuout call ends the program, with its cause on stderr. */
#pragma once

#include <cuout.h>
#include <stdlib.h>

static inline void check(int status)
{
    if (status < 0) {
        fprintf(stderr, "%s\n", cuout_last_error());
        exit(1);
    }
}
