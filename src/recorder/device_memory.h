/* What both recorders need in a context. Each function needs cuo_context_enter. */
#ifndef CUO_RECORDER_DEVICE_MEMORY_H
#define CUO_RECORDER_DEVICE_MEMORY_H

#include "cuda/context.h"

/* Returns the number of seats on the context's device in `*seats`. */
CUresult cuo_count_seats(const struct context *context, uint32_t *seats);

/* Allocates zeroed device memory. */
CUresult cuo_allocate_zeroed(const struct context *context, size_t bytes, CUdeviceptr *memory);

/* Pins host memory, and finds its address on the device. */
CUresult cuo_pin(void *bytes, size_t size, CUdeviceptr *address);

#endif
