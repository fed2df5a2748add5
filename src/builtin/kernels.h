/* The kernels that have been met, by name. Each record lasts for good. */
#ifndef CUO_KERNELS_H
#define CUO_KERNELS_H

#include "builtin/report.h"

/* What a mark says of a launch. */
struct label {
    uint32_t kernel, output, flags;
};

struct kernel {
    const char *symbol;
    bool prints; /* atomic: some grafted code has a kernel of this name that can reach printf */

    /* These are routes.c's. */
    char *name;
    struct label label;
    uint64_t label_version;
};

/* NULL where there is no memory. */
struct kernel *cuo_kernel_of(const char *symbol);

/* As the source has it, but for its parameters: ns::scale<float>. The caller frees it. */
char *cuo_demangle_kernel(const char *symbol);
/* A glob may leave out the name's namespaces, its template arguments, or both. */
bool cuo_name_matches(const char *glob, const char *name);

#endif
