/* For the tests that load what NVRTC has compiled. */
#pragma once

#include "harness.cuh"

#include <nvrtc.h>

/* Compiles `source`, which must give no warning, and returns its PTX. Skips the test if the driver could not load it.
 */
inline std::string ptx_of(const char *source, const char *file, std::vector<const char *> options = {})
{
    int major, minor;
    size_t size;
    nvrtcProgram program;
    options.insert(options.begin(), {"-I" CUOUT_INCLUDE_DIR, "-arch=compute_75"});
    OK(nvrtcCreateProgram(&program, source, file, 0, nullptr, nullptr));
    nvrtcResult result = nvrtcCompileProgram(program, (int)options.size(), options.data());
    OK(nvrtcGetProgramLogSize(program, &size));
    std::string log(size, 0);
    OK(nvrtcGetProgramLog(program, &log[0]));
    SAME(log.c_str(), "");
    OK(result);
    OK(nvrtcVersion(&major, &minor));
    skip_if_ptx_is_too_new(1000 * major + 10 * minor);
    OK(nvrtcGetPTXSize(program, &size));
    std::string ptx(size, 0);
    OK(nvrtcGetPTX(program, &ptx[0]));
    OK(nvrtcDestroyProgram(&program));
    return ptx;
}
