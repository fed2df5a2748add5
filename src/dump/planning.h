/* Checks a program's description of a tensor, and turns it into the kernel's plan. Calls no CUDA. */
#ifndef CUO_DUMP_PLANNING_H
#define CUO_DUMP_PLANNING_H

#include "dump/plan.h"

#include <cuout.h>
#include <stdint.h>

/* The addresses of a tensor's lowest and highest bytes. */
struct extent {
    uint64_t first, last;
};

/* Fills in all of `plan` but `control`, `output` and `summary.has_pieces`. Returns 0 or CUOUT_ERR_INVALID. */
int cuo_plan_dump(struct dump_plan *plan, struct extent *extent, const char *name, const cuout_tensor *tensor);

#endif
