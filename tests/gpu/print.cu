/* cuout_print and its family in device code. The host tests check the text more widely. */
#include "harness.cuh"
#include "nvrtc_ptx.cuh"

#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/tuple>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "../host/print_types.hpp"

static __global__ void every_form(cuout_handle handle)
{
    print_every_form(handle);
}

CASE(every_form_prints_as_in_host_code)
{
    Memory memory;
    for (int call = 0; call < 2; call++) { /* a site's first call takes another path */
        every_form<<<1, 1>>>(memory.handle());
        SAME(memory.take(), EVERY_FORM);
    }
}

CASE(every_form_prints_under_nvrtc)
{
    static const char source[] =
        "#include \"../tests/host/print_types.hpp\"\n"
        "extern \"C\" __global__ void speak(cuout_handle handle) { print_every_form(handle); }";
    std::string ptx = ptx_of(source, "speak.cu");
    CUmodule module;
    CUfunction function;
    OK(cudaSetDevice(0));
    Memory memory;
    cuout_handle handle = memory.handle();
    void *arguments[] = {&handle};
    OK(DRIVER(cuModuleLoadData)(&module, ptx.c_str()));
    OK(DRIVER(cuModuleGetFunction)(&function, module, "speak"));
    OK(DRIVER(cuLaunchKernel)(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    SAME(memory.take(), EVERY_FORM);
}

static __global__ void library_types(float tenth)
{
    namespace lib = cuda::std;
    cuout_print("{} {} {} {}\n", lib::complex<float>(tenth, -2), lib::array<int, 3>{1, 2, 3}, lib::make_pair('a', true),
                lib::make_tuple(Stage::math, "text", lib::array<float2, 1>{{{tenth, 1}}}));
    cuout_print("{} {} {} {}\n", __float2half(tenth), __float2bfloat16(tenth), __floats2half2_rn(tenth, 2), blockDim);
    cuout_dbg(threadIdx.x, tenth * 2);
}
static const std::string dbg_line = std::to_string(__LINE__ - 2);

CASE(cudas_own_types_need_no_declaration)
{
    DefaultMemory memory;
    library_types<<<1, 1>>>(0.1f);
    SAME(memory.take(), "(0.1-2i) [1, 2, 3] ('a', true) (math, \"text\", [[0.1, 1]])\n"
                        "0.1 0.1 [0.1, 2] [1, 1, 1]\n"
                        "print.cu:" +
                            dbg_line + ": threadIdx.x = 0, tenth * 2 = 0.2\n");
}

struct __attribute__((packed, aligned(8))) Packed {
    char tag;
    float first[2], second[2];
};
CUOUT_STRUCT(Packed, tag, first, second);

static __global__ void packed_and_cut(cuout_handle handle, Packed packed)
{
    cuout_fprint(handle, "{} {:.4}", packed, "abcdef");
}

CASE(a_packed_struct_is_read_whole_and_a_string_only_to_its_precision)
{
    Memory memory([](cuout_options &options) { options.format = CUOUT_JSONL; });
    packed_and_cut<<<1, 1>>>(memory.handle(), {'x', {1.5f, 2.5f}, {3.5f, 4.5f}});
    HAS(memory.take(), R"("first":[1.5,2.5],"second":[3.5,4.5]},"abcd"])");
}

enum { SIDE = 20, THREADS = 64 };

/* Fills `x`, and prints a tile whose shape, place and strides depend on `thread`. */
template <class T> static __host__ __device__ void print_tile(cuout_handle handle, T *x, unsigned thread)
{
    for (int i = 0; i < SIDE * SIDE; i++)
        x[i] = (T)(i % 251);
    bool is_transposed = thread % 2;
    cuout_fprint(handle, "{} {} {}\n", thread,
                 cuout_matrix(x + thread % 3, 16 - thread % 5, 16 - thread % 7, is_transposed ? 1 : SIDE,
                              is_transposed ? SIDE : 1),
                 "end");
}

/* Threads that share a tile all store the same values in it. */
template <class T> static __global__ void tiles(cuout_handle handle, T *global)
{
    __shared__ T shared[SIDE * SIDE];
    T local[SIDE * SIDE];
    print_tile(handle, threadIdx.x % 3 == 0 ? global : threadIdx.x % 3 == 1 ? shared : local, threadIdx.x);
}

template <class T> static void check_tiles()
{
    Memory memory;
    T *global, on_host[SIDE * SIDE];
    OK(cudaMalloc(&global, sizeof on_host));
    tiles<<<1, THREADS>>>(memory.handle(), global);
    std::string text = memory.take();
    size_t size = 0;
    for (unsigned thread = 0; thread < THREADS; thread++) {
        print_tile(memory.handle(), on_host, thread);
        std::string wanted = memory.take();
        HAS(text, wanted);
        size += wanted.size();
    }
    SAME(text.size(), size);
}

CASE(each_thread_prints_a_whole_tile_from_any_memory)
{
    check_tiles<unsigned char>();
    check_tiles<short>();
    check_tiles<float>();
    check_tiles<double>();
}
