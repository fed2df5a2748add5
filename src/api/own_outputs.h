/* Opens and closes outputs at cuout's start and stop, while none of its threads runs. */
#ifndef CUO_API_OWN_OUTPUTS_H
#define CUO_API_OWN_OUTPUTS_H

#include "config/settings.h"

/* Opens the output for diagnostics, and the initial default output. Returns 0 or an error. */
int cuo_own_outputs_open(const struct settings *settings);

/* Closes those two, and any that the program has left open. Returns the first error, or 0. */
int cuo_outputs_close_all(void);

#endif
