/* Reports device code that cannot print: because its context was never attached, or it needs a newer cuout. */
#ifndef CUO_ATTACH_UNATTACHED_H
#define CUO_ATTACH_UNATTACHED_H

#include "cuda/units.h"

/* Counts the calls that have found no ring since the last look, and queues a diagnostic. Returns their error, or 0. */
int cuo_report_unattached(void);
/* Only sets the last error for such calls. Returns CUOUT_ERR_UNATTACHED. */
int cuo_describe_unattached(struct unattached unattached);
/* Returns CUOUT_ERR_UNATTACHED if nothing was ever attached, and a fault or a reset has destroyed the count; else 0. */
int cuo_suspect_unattached(void);

/* Returns CUOUT_ERR_VERSION while a unit needs a newer cuout, and else 0. The first time, also queues a diagnostic. */
int cuo_report_newer_units(void);

#endif
