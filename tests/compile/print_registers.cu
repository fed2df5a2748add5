/* Compiled only, for check_print: kernels that send the same values with % and with braces, and one with a matrix. */
#include <cuout.h>

struct Particle {
    float3 position;
    int id;
};
CUOUT_STRUCT(Particle, position, id);

#define KERNEL(name, site)                                         \
    extern "C" __global__ void name(const Particle *all, float *y) \
    {                                                              \
        unsigned at = blockIdx.x * blockDim.x + threadIdx.x;       \
        Particle p = all[at];                                      \
        float sum = p.position.x + p.position.y + p.position.z;    \
        if (sum != sum)                                            \
            site;                                                  \
        y[at] = sum;                                               \
    }

KERNEL(percent_numbers, cuout_printf("%u %d\n", at, p.id))
KERNEL(braces_numbers, cuout_print("{} {}\n", at, p.id))
KERNEL(percent_string, cuout_printf("%s %8f\n", (const char *)all, sum))
KERNEL(braces_string, cuout_print("{} {:8}\n", (const char *)all, sum))
KERNEL(percent_struct, cuout_log(CUOUT_DEBUG, "%f %f %f %d", p.position.x, p.position.y, p.position.z, p.id))
KERNEL(braces_struct, cuout_dbg(p))
KERNEL(percent_matrix, cuout_printf("%f %d %d\n", cuout_array(y, 256), p.id, 16))
KERNEL(braces_matrix, cuout_print("{}\n", cuout_matrix(y, p.id, 16, at)))
