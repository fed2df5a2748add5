/* Points modules at their context's port, and finds out where they printed without one. */
#ifndef CUO_UNITS_H
#define CUO_UNITS_H

#include "cuda/context.h"

#include <cuout/detail/entry.h>

/* Calls that found no ring. */
struct unattached {
    uint64_t count;
    int device; /* of the first */
};

/* A new unit is bound at once in every attached context, so that a library can print as soon as it is loaded. */
void cuo_units_add(const cuout_detail_unit *unit);
void cuo_units_remove(const cuout_detail_unit *unit, bool exiting);

/* Makes current the context that a launch would use, as far as a unit's CUDA runtime knows one. */
int cuo_units_use_device(void);
bool cuo_units_exist(void);
/* Returns CUOUT_ERR_VERSION while a unit needs a wire that this library lacks. Needs no lock. */
int cuo_units_check_versions(void);
/* Does a unit's runtime hold an error that says the program chose a device that is not there? */
bool cuo_units_chose_no_device(void);

/* Is every unit bound in this context? Needs no lock. */
bool cuo_units_are_settled(const struct context *context);

/* Both need cuo_cuda_lock and a visit. A unit that cannot be bound yet is tried again next time. */
void cuo_units_bind(struct context *context);
int cuo_bind_module(const struct context *context, CUdeviceptr binding);

/* Gives each miss once. Looks in the primary contexts that are in use, and the current one. Takes a second at most. */
struct unattached cuo_units_collect_unattached(void);

#endif
