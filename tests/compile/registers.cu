/* Compiled only, for check_registers: each kernel with the built-in printf, and with each kind of cuout site. */
#include "../gpu/idle_sites.cuh"

/* Sites that need more than numbers: strings whose format is read on the device, an array, and the once form. */
template <Site Kind> __global__ void strings(const float *x, float *y)
{
    const char *name = (const char *)x, *format = name + 64;
    float value = x[element()];
    REPORT(value != value, "%.*s %f\n", (int)blockIdx.y, name, value);
    REPORT(value < 0, format, name, value);
    write_values<Kind>(value != value, value);
    if (Kind == Site::cuout_log && value > 9)
        cuout_log_once(CUOUT_WARN, "%f", cuout_array(x, blockIdx.y));
    y[element()] = value;
}

/* The copies of an unrolled site have their arguments in common, and ptxas is apt to keep those in registers. */
template <Site Kind> __global__ void unrolled(const float *x, float *y)
{
    unsigned at = element();
    float sum = 0;
#pragma unroll 2
    for (unsigned i = 0; i < 64; i++) {
        float value = x[(at + i * GRID * 2049u) % (GRID * GRID)];
        WATCH(value != value, "%f at %u, %u\n", value, at, i);
        sum += value;
    }
    y[at] = sum;
}

/* Without this kernel, the compiler could work out that every handle in the module is zero. */
template <Site Kind> __global__ void with_handle(const float *x, float *y)
{
    cuout_handle handle = *(const cuout_handle *)x;
    float value = y[element()];
    if (value < 0 && Kind == Site::cuout_write) /* a record with a handle has a sender of its own */
        cuout_write(handle, &value, sizeof value);
    else if (value < 0)
        cuout_fprintf(handle, "at %u\n", element());
}

#define KERNELS(Kind) \
    stencil<Kind>, saxpy<Kind>, gather<Kind>, bisection<Kind>, strings<Kind>, unrolled<Kind>, heavy<Kind>

void (*kernels[])(const float *, float *) = {
    KERNELS(Site::built_in),     KERNELS(Site::cuout_printf),     KERNELS(Site::cuout_log),
    KERNELS(Site::cuout_assert), KERNELS(Site::cuout_check),      KERNELS(Site::cuout_write),
    KERNELS(Site::drop_in),      with_handle<Site::cuout_printf>, with_handle<Site::cuout_write>};
