/* Remembers the launches that a command comes across, to list them if --launch names none of them. */
#ifndef CLI_LAUNCHES_H
#define CLI_LAUNCHES_H

#include "request.h"

/* Notes a kernel's launch. Only a request that has --launch needs this. */
void see_launch(uint64_t launch);

/* Notes that something is, or may be, from the launch that --launch names. */
void see_chosen_launch(void);

/* If nothing was from the launch that --launch names, says so, and lists the launches. */
void report_missing_launch(const struct request *request);

#endif
