/* Sizes, allocates and pins the recorders' memory. */
#include "recorder/device_memory.h"

#include <cuout/detail/recorder.h>

/* PTX allows gaps in %smid, and an H100 has none (measured). The device code checks each seat against this count. */
CUresult cuo_count_seats(const struct context *context, uint32_t *seats)
{
    int count = 0;
    CUresult result = cuo_cu.DeviceGetAttribute(&count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, context->device);
    *seats = (uint32_t)(count > 1 ? count : 1) * CUOUT_SEATS_PER_SM;
    return result;
}

CUresult cuo_allocate_zeroed(const struct context *context, size_t bytes, CUdeviceptr *memory)
{
    CUresult result = cuo_cu.MemAlloc(memory, bytes);
    if (!result)
        result = cuo_cu.MemsetD8Async(*memory, 0, bytes, context->stream);
    return result ? result : cuo_cu.StreamSynchronize(context->stream);
}

CUresult cuo_pin(void *bytes, size_t size, CUdeviceptr *address)
{
    CUresult result = cuo_cu.MemHostRegister(bytes, size, CU_MEMHOSTREGISTER_DEVICEMAP);
    if (!result && (result = cuo_cu.MemHostGetDevicePointer(address, bytes, 0)))
        cuo_cu.MemHostUnregister(bytes);
    return result;
}
