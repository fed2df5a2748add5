/* Compiles PTX with the driver's own compiler, which needs no context. */
#ifndef CUO_COMPILER_H
#define CUO_COMPILER_H

#include "util/buffer.h"

/* As struct grafting's `compile`. */
const char *cuo_compile_ptx(struct span ptx, unsigned architecture, struct span options, struct buffer *cubin);

#endif
