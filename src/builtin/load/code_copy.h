/* Makes a grafted copy of the code that a load names, and puts it in the place of the load's argument. */
#ifndef CUO_BUILTIN_LOAD_CODE_COPY_H
#define CUO_BUILTIN_LOAD_CODE_COPY_H

#include "builtin/base/driver.h"
#include "util/buffer.h"

#include <fatbinary_section.h>

/* The arguments of a driver call that loads a module or a library. */
struct load {
    void *code; /* the address of the argument that names the code: a pointer to an image, or to a path */
    bool from_file;
    const CUjit_option *options;
    unsigned option_count;
};

struct code_copy {
    void *handle;         /* the module or library that was loaded from it; the key in loads.c's tree */
    void *argument;       /* the load's `code` */
    const void *original; /* what the argument held */
    struct buffer image;
    __fatBinC_Wrapper_t wrapper; /* the CUDA runtime passes each fatbin in such a wrapper */
    int fd;                      /* the memory file that stands in for a file, or -1 */
    char path[32];               /* of `fd` */
};

/*
 * If the code can be grafted, swaps the load's argument for a copy and sets `*made`. Reports code that is left to the
 * tap. Returns true if the code may print, whether it was grafted or not.
 */
bool cuo_swap_in_copy(struct load load, struct code_copy **made);

/* `copy` may be NULL. */
void cuo_free_copy(struct code_copy *copy);

#endif
