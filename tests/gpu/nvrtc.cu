/* Code that NVRTC compiles and the driver API loads. */
#include "nvrtc_ptx.cuh"
#include "recorded.cuh"

static const char source[] = R"(
#include <cuout.h>
extern "C" __global__ void speak(cuout_handle handle, const char *format)
{
    const char variable[] = "%d not a literal\n";
    cuout_fprintf(handle, "%d %s %.1f\n", 1, "literal", 0.5f);
    cuout_fprintf(handle, variable, 2);
    cuout_check(!format, "%s", format);
    cuout_flog(handle, CUOUT_WARN, "%c %d", cuout_array(variable, 2), make_int2(3, 4));
    cuout_write(handle, "raw", 3);
}
)";

static std::string compile(const char *text, const char *option = "-DNOTHING")
{
    return ptx_of(text, "speak.cu", {option});
}

static CUmodule load(const std::string &ptx)
{
    CUmodule module;
    OK(cudaSetDevice(0));
    OK(DRIVER(cuModuleLoadData)(&module, ptx.c_str()));
    return module;
}

static std::string speak(CUmodule module, cuout_handle handle, const Memory &memory)
{
    CUfunction function;
    const char *format = nullptr;
    void *arguments[] = {&handle, &format};
    OK(DRIVER(cuModuleGetFunction)(&function, module, "speak"));
    OK(DRIVER(cuLaunchKernel)(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    return memory.take();
}

static const char spoken[] = "1 literal 0.5\n2 not a literal\n[%, d] [3, 4]\nraw";

CASE(a_module_needs_only_a_handle)
{
    Memory memory;
    SAME(speak(load(compile(source)), memory.handle(), memory), spoken);
}

static const char asserting[] = R"(
#include <cuout.h>
extern "C" __global__ void insist(cuout_handle handle, int size)
{
    if (!cuout_fcheck(handle, size < 2, "size %d", size))
        cuout_fassert(handle, size < 3, "size %d", size);
}
)";

FAULT_CASE(a_module_with_only_a_handle_can_check_and_assert)
{
    Memory memory;
    CUfunction function;
    OK(DRIVER(cuModuleGetFunction)(&function, load(compile(asserting)), "insist"));
    cuout_handle handle = memory.handle();
    for (int size = 1; size <= 3; size++) {
        void *arguments[] = {&handle, &size};
        OK(DRIVER(cuLaunchKernel)(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
        SAME(cuout_sync(nullptr), size < 3 ? CUOUT_OK : CUOUT_ERR_CUDA);
    }
    HAS(cuout_last_error(), "assertion `size < 3` failed: size 3");
    SAME(memory.text(), "speak.cu:5: insist: block (0,0,0), thread (0,0,0): check `size < 2` failed: size 2\n"
                        "speak.cu:5: insist: block (0,0,0), thread (0,0,0): check `size < 2` failed: size 3\n"
                        "speak.cu:6: insist: block (0,0,0), thread (0,0,0): assertion `size < 3` failed: size 3\n");
}

CASE(an_attached_module_needs_no_handle)
{
    DefaultMemory memory;
    for (const char *option : {"-DNOTHING", "-G", "-rdc=true", "-std=c++20"}) {
        CUmodule module = load(compile(source, option));
        OK(cuout_attach_module(module));
        SAME(speak(module, {}, memory), spoken);
        OK(DRIVER(cuModuleUnload)(module));
    }
    SAME(cuout_attach_module(load(compile("__global__ void silent() {}"))), CUOUT_ERR_INVALID);
    HAS(cuout_last_error(), "<cuout.h>");
}

CASE(an_attached_library_needs_no_handle)
{
    DefaultMemory memory;
    CUlibrary library;
    CUmodule module;
    std::string ptx = compile(source);
    OK(DRIVER(cuLibraryLoadData)(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    OK(cuout_attach_library(library));
    OK(DRIVER(cuLibraryGetModule)(&module, library));
    SAME(speak(module, {}, memory), spoken);
}

CASE(notes_and_spans_come_from_a_module_or_a_library)
{
    std::string ptx = compile(R"(
#include <cuout.h>
extern "C" __global__ void speak(cuout_handle, const char *)
{
    cuout_timeline timeline;
    cuout_span(timeline, "compiled late", 7);
    cuout_note("noted by NVRTC %d", 7);
})");
    for (bool is_library : {true, false}) {
        Recording recording;
        CUmodule module = nullptr;
        CUlibrary library;
        if (is_library) {
            OK(DRIVER(cuLibraryLoadData)(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
            OK(DRIVER(cuLibraryGetModule)(&module, library));
        }
        OK(is_library ? cuout_attach_library(library) : cuout_attach_module(module = load(ptx)));
        speak(module, cuout_handle{}, Memory());
        std::vector<Span> spans = recording.spans();
        CHECK(spans.size() == 1 && spans[0].called == "compiled late" && spans[0].payload == 7);
        SAME(notes_of().at(0).text, "noted by NVRTC 7");
        OK(cuout_close(recording.out));
    }
}
