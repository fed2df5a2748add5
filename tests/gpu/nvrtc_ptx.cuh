/* For the tests that load what NVRTC has compiled. */
#pragma once

#include "harness.cuh"

#include <nvrtc.h>

/* Returns a compiled program's PTX, or skips the test if the driver could not load it. */
inline std::string ptx_of(nvrtcProgram program)
{
    int major, minor;
    size_t size;
    OK(nvrtcVersion(&major, &minor));
    skip_if_ptx_is_too_new(1000 * major + 10 * minor);
    OK(nvrtcGetPTXSize(program, &size));
    std::string ptx(size, 0);
    OK(nvrtcGetPTX(program, &ptx[0]));
    return ptx;
}
