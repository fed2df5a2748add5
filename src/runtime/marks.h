/* Which kernel each launch of a context is, and where its text goes. cuout/detail/builtin.h has the protocol. */
#ifndef CUO_MARKS_H
#define CUO_MARKS_H

#include "ring/frame.h"

#include <cuout/detail/builtin.h>

struct mark {
    cuout_launch_tag wire;
    const char *kernel;
    uint32_t output;
};

/* Starts zeroed. All of this is under the lock. */
struct marks {
    struct buffer streams, graphs; /* each ordered by launch */
};

/* False where the frame is malformed, or there is no memory. */
bool cuo_marks_add(struct marks *marks, const struct frame *frame);
/* The mark that holds for a frame's launch, until the next is added; or NULL. */
const struct mark *cuo_marks_find(const struct marks *marks, const struct frame *frame);
void cuo_marks_clear(struct marks *marks);

/* Gives a number for marks to carry, or zero where there is no memory. Names are kept for good. */
uint32_t cuo_marks_name_kernel(const char *name);

#endif
