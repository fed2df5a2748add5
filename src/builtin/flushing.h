/* What happens after a call that may have waited for kernels. */
#ifndef CUO_FLUSHING_H
#define CUO_FLUSHING_H

#include "builtin/driver.h"

/* Delivers their text, as the driver would have by then. Text that is being sorted waits for a `certain` one. */
void cuo_flush_after_wait(CUresult result, bool certain);

#endif
