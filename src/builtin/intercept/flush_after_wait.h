/* Delivers kernels' text by the end of the program's own waits, as the driver would have. */
#ifndef CUO_BUILTIN_INTERCEPT_FLUSH_AFTER_WAIT_H
#define CUO_BUILTIN_INTERCEPT_FLUSH_AFTER_WAIT_H

#include "builtin/base/driver.h"

/*
 * Called after a driver call that returned `result`. If a kernel has printed since the last flush, flushes the outputs
 * and waits for that. `certain` says that the call surely waited for kernels; only then is sorted text written.
 */
void cuo_flush_after_wait(CUresult result, bool certain);

#endif
