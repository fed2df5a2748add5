/* Finds a site for a frame of CUDA's own printf, from the format that came with it. */
#ifndef CUO_DECODE_BUILTIN_H
#define CUO_DECODE_BUILTIN_H

#include "decode/site.h"

/* The frame before, which the next is nearly always like. Starts zeroed, and is released by cuo_builtin_memo_free. */
struct builtin_memo {
    struct buffer format;
    const char *kernel;
    const struct site *site;
};

/* `kernel` becomes the site's function, and must last. NULL where the frame is malformed, or there is no memory. */
const struct site *cuo_builtin_site(struct builtin_memo *memo, const struct frame *frame, const char *kernel);

static inline void cuo_builtin_memo_free(struct builtin_memo *memo)
{
    cuo_buffer_free(&memo->format);
}

#endif
