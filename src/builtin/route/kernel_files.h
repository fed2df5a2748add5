/* Opens the files of a path pattern that has %k. Only one thread at a time may call it. */
#ifndef CUO_BUILTIN_ROUTE_KERNEL_FILES_H
#define CUO_BUILTIN_ROUTE_KERNEL_FILES_H

#include <stdint.h>

/*
 * Returns the id of the kernel's output, which the first call for that kernel opens. Returns zero if the file cannot
 * be opened, which the first call reports in a diagnostic.
 */
uint32_t cuo_file_for_kernel(const char *pattern, const char *kernel);

#endif
