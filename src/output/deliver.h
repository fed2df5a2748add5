/* Takes a rendered batch to its output's sink. */
#ifndef CUO_OUTPUT_DELIVER_H
#define CUO_OUTPUT_DELIVER_H

#include "output/batches.h"

/* What became of a batch's messages. With a reorder stage, some can stay in it, and earlier ones can come out. */
struct delivery {
    uint64_t delivered, dropped, bytes;
    enum reorder_overflow overflowed;
    bool cuts_line; /* for the first time, the output's prefix has come in the middle of a line */
    struct saved_error error;
};

/* For the one worker that is writing, without the lock. Waits for the sink. A sink that has `failed` gets nothing. */
void cuo_deliver(struct output *out, const struct batch *batch, bool failed, struct delivery *delivery);

/* The output whose sink this thread is in, or NULL. The program's code only sees it set in a callback. */
extern _Thread_local struct output *cuo_in_sink;

#endif
