/* The filters that look at what a message is, and not at who sent it: --kernel, --site and --nan. */
#ifndef CLI_CHOICE_H
#define CLI_CHOICE_H

#include "capture/reader.h"
#include "request.h"

/* Leaves out the messages of a frame that do not pass. Returns false if none is left, or if a summary does not pass. */
bool choose_messages(const struct request *request, struct event *event);

/* If --kernel or --site has matched nothing in the files, says so, and lists what they have. */
void report_unmatched_choices(const struct request *request);

#endif
