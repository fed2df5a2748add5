/* Code from later headers, as a real driver loads it. Today's headers and a few more lines stand in for those. */
#include "harness.cuh"
#include "nvrtc_ptx.cuh"

#define LATER_RELEASE 12034056

/* `refuse` is what a call from later headers does if the device control block lacks the wire that it needs. */
static const char source[] = R"(
#include <cuout.h>
#ifdef NEEDS_WIRE_3
CUOUT_DETAIL_STATE_WIRE(3, 12034056);
#endif
extern "C" __global__ void speak(cuout_handle handle)
{
    cuout_fprintf(handle, "served\n");
}
extern "C" __global__ void refuse(cuout_handle handle)
{
    using namespace cuout_detail;
    cuout_device_control *control = (cuout_device_control *)(handle.bits >> 32 << CUOUT_CONTROL_ALIGNMENT_BITS);
    if (!(control->wires & 1) || control->wires >> 2)
        return;
    cuout_u64 position = atomicAdd(&control->head, 1ull);
    cuout_header header = {};
    header.cells = header.lanes = 1;
    header.kind = CUOUT_FRAME_REFUSAL;
    header.output = (cuout_u32)handle.bits;
    header.site = (cuout_u32)CUOUT_ERR_VERSION;
    header.level = 12034056;
    header.checksum = cuout_header_checksum((cuout_u32)position, &header);
    *(cuout_header *)(control->data + position % control->cells * CUOUT_CELL_CHUNKS) = header;
    __threadfence_system();
    *(volatile unsigned char *)&control->commits[position % control->cells] = CUOUT_COMMITTED;
}
)";

static std::string compile(const char *define, const char *option = "-DNOTHING")
{
    return ptx_of(source, "later.cu", {define, option});
}

static CUmodule load(const std::string &ptx)
{
    CUmodule module;
    OK(cudaSetDevice(0));
    OK(DRIVER(cuModuleLoadData)(&module, ptx.c_str()));
    return module;
}

static void launch(CUmodule module, const char *kernel, cuout_handle handle)
{
    CUfunction function;
    void *arguments[] = {&handle};
    OK(DRIVER(cuModuleGetFunction)(&function, module, kernel));
    OK(DRIVER(cuLaunchKernel)(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
}

static void check_refused(int status)
{
    SAME(status, (int)CUOUT_ERR_VERSION);
    HAS(cuout_last_error(), "compiled with cuout 12.34.56");
    HAS(cuout_last_error(), "which is " + std::to_string(CUOUT_VERSION_MAJOR) + "." +
                                std::to_string(CUOUT_VERSION_MINOR) + "." + std::to_string(CUOUT_VERSION_PATCH));
}

static const char *const ways[] = {"-DNOTHING", "-G", "-rdc=true"};

CASE(a_module_states_its_release)
{
    for (const char *way : ways) {
        CUdeviceptr global;
        unsigned release = 0;
        CUmodule module = load(compile("-DTODAY", way));
        OK(DRIVER(cuModuleGetGlobal)(&global, nullptr, module, "cuout_detail_wire_1"));
        OK(DRIVER(cuMemcpyDtoH)(&release, global, sizeof release));
        SAME(release, CUOUT_DETAIL_RELEASE);
    }
}

CASE(a_module_that_needs_a_later_wire_fails_its_attach_and_the_next_sync)
{
    DefaultMemory memory;
    for (const char *way : ways) {
        check_refused(cuout_attach_module(load(compile("-DNEEDS_WIRE_3", way))));
        check_refused(cuout_sync(nullptr));
        CUmodule served = load(compile("-DTODAY", way));
        OK(cuout_attach_module(served));
        launch(served, "speak", {});
        SAME(memory.take(), "served\n");
    }
}

CASE(a_library_that_needs_a_later_wire_fails_its_attach_and_the_next_sync)
{
    CUlibrary library;
    std::string ptx = compile("-DNEEDS_WIRE_3");
    OK(cuout_attach());
    OK(DRIVER(cuLibraryLoadData)(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    check_refused(cuout_attach_library(library));
    check_refused(cuout_sync(nullptr));
}

CASE(a_module_with_only_a_handle_fails_the_sync_after_its_call)
{
    Memory memory;
    CUmodule module = load(compile("-DNEEDS_WIRE_3"));
    launch(module, "refuse", memory.handle());
    print_numbers<<<1, 1>>>(memory.handle());
    check_refused(cuout_sync(nullptr));
    SAME(memory.text(), "0\n");
    SAME(stats_of(memory.out).newer, 1);
    SAME(cuout_close(memory.out), (int)CUOUT_ERR_LOST);
}

CASE(a_unit_that_needs_a_later_wire_fails_attach_and_sync_while_other_code_prints)
{
    Memory memory;
    cuout_handle handle{};
    static cuout_detail_unit later = cuout_detail::this_unit;
    SAME(later.release, CUOUT_DETAIL_RELEASE);
    later.magic = CUOUT_DETAIL_UNIT_MAGIC(3);
    later.release = LATER_RELEASE;
    cuout_detail_register(&later);
    check_refused(cuout_attach());
    check_refused(cuout_get_handle(memory.out, &handle));
    print_numbers<<<1, 1>>>(handle);
    check_refused(cuout_sync(nullptr));
    cuout_detail_unregister(&later);
    SAME(memory.take(), "0\n");
}
