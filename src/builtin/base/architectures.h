/* The architectures of the process's GPUs, as numbers such as 90 for sm_90. */
#ifndef CUO_BUILTIN_BASE_ARCHITECTURES_H
#define CUO_BUILTIN_BASE_ARCHITECTURES_H

#include "builtin/base/driver.h"

/* Returns each architecture once, followed by a zero. The list is empty until the driver has started. */
const unsigned *cuo_architectures(void);

/* Returns a device of the architecture at `index` in the list from cuo_architectures. */
CUdevice cuo_device_for_architecture(size_t index);

#endif
