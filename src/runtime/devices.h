/* Gives CUDA contexts their rings, waits for their work, and takes the rings away again. Without the lock. */
#ifndef CUO_DEVICES_H
#define CUO_DEVICES_H

#include "cuda/units.h"
#include "runtime/state.h"

/* Attaches the current context, starting the CUDA runtime's own where none is current. */
int cuo_devices_attach(struct context **context);
/* The same, but the units stay unbound until the next attach or sync. */
int cuo_devices_attach_port(struct context **context);

/* Waits for launched work in one context, or with NULL in the current one and all that are attached. */
int cuo_devices_wait(struct context *only, uint64_t deadline);

/* Waits for an output's finish event. A context that is gone has nothing left to wait for. */
int cuo_devices_wait_finish(struct context *context, CUevent event, uint64_t deadline);

/* Retires the ring of each context that is gone and, `after_error`, of each that has faulted. */
void cuo_devices_reap(bool after_error);

/* Returns CUOUT_ERR_VERSION while a unit needs a newer cuout. The first such failure is also said as a notice. */
int cuo_devices_report_newer_units(void);

/* Reports, once, calls that found no ring: as a notice, and as CUOUT_ERR_UNATTACHED. */
int cuo_devices_report_misses(void);
/* Only sets the error for them. */
int cuo_describe_misses(struct unattached unattached);
/* A fault or a reset takes their count with it. Sets the error where that has happened and nothing was ever attached.
 */
int cuo_devices_suspect_misses(void);

/* After a change of default: producers get its rule, and forget what they have heard of the old one. */
void cuo_devices_tell_of_default(void);

/* After a wait for launched work: leaves no context attached. */
void cuo_devices_detach(void);

#endif
