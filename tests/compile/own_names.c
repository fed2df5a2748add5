/* Compiled only, as C, C++ and CUDA: a program can use the names that cuout's headers use inside. */
#include <cuout.h>

int cuout_site, cuout_unit, cuout_device_control, cuout_chunk, cuout_header, cuout_rule, cuout_u32, cuout_call,
    cuout_header_checksum;
int cuout_conversion, cuout_layout, cuout_lane_index, cuout_binding;
int CUOUT_TYPE_I32, CUOUT_SITE_ONCE, CUOUT_FRAME_MESSAGE, CUOUT_WIRE_MAGIC, CUOUT_CHUNK_BYTES;
int CUOUT_PURE, CUOUT_BOTH, CUOUT_INLINE, CUOUT_ROLLED, CUOUT_ALIGN, CUOUT_BINDING_NAME, CUOUT_THREAD_GUARDS;

#ifdef __CUDACC__
__device__ int done, p, control, low, high, first, lacks, x, under, over; /* words of a site's asm */
#define KERNEL __global__
#else
#define KERNEL
#endif

KERNEL void print(cuout_handle handle, const char *text)
{
    cuout_printf("%d %.2s\n", 1, text);
    cuout_fprintf(handle, "%s", text);
    cuout_write(handle, text, 1);
}

#ifdef __CUDACC__
/* ptxas crashes if a kernel that is not the file's only one has an asm with a register of the kernel's name. */
#define NAMED(name)                   \
    extern "C" __global__ void name() \
    {                                 \
        cuout_timeline timeline;      \
        cuout_span(timeline, "span"); \
        cuout_note("note");           \
    }
NAMED(notes) NAMED(hash) NAMED(now) NAMED(table)
#endif
