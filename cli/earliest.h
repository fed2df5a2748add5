/* Finds the earliest of the messages that pass the filters, for --first. */
#ifndef CLI_EARLIEST_H
#define CLI_EARLIEST_H

#include "capture/reader.h"

/* Starts zeroed. Free it with cuo_buffer_free on `frame`. */
struct earliest {
    struct event event; /* of one message; it has no site until there is one */
    struct buffer frame;
    struct origin origin;
};

/* Keeps a copy of a frame's first message, if that is earlier than the one that is kept. */
void keep_if_earlier(struct earliest *earliest, const struct event *event);

#endif
