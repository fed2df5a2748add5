/* cuout diff, on the capture files of real kernels and dumps. */
#include "recorded.cuh"

#include <functional>

enum Fault { NO_FAULT, LARGE_ERROR, ONE_ULP };
enum { WIDTH = 256, ROUNDS = 6 };

/* Each thread mixes its heat with that of the next thread, so an error spreads to threads that sort before its cause.
 */
static __global__ void diffuse(cuout_handle handle, Fault fault, float *result)
{
    __shared__ float heat[WIDTH];
    float own = 1 + thread_id() / 4096.0f;
    for (int round = 0; round < ROUNDS; round++) {
        heat[threadIdx.x] = own;
        __syncthreads();
        own = (own + heat[(threadIdx.x + 1) % WIDTH]) / 2;
        __syncthreads();
        if (fault && blockIdx.x == 11 && threadIdx.x == 160 && round == 2)
            own = fault == ONE_ULP ? nextafterf(own, 100) : own + 1;
        cuout_fprintf(handle, "round %d heat %f\n", round, own);
    }
    if (result)
        result[thread_id()] = own;
}

static __global__ void stay_silent() {}

static void capture(const TempFile &file, const std::function<void(cuout_output *)> &work)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.format = CUOUT_CAPTURE;
    cuout_output *out;
    OK(cuout_attach());
    OK(cuout_open_path(&out, file.path.c_str(), &options));
    work(out);
    OK(cudaDeviceSynchronize());
    OK(cuout_close(out));
}

/* Returns the report, with the exit status as its last line. */
static std::string diff(const TempFile &good, const TempFile &bad, const std::string &options = "")
{
    return output_of("'" COMMAND "' diff " + options + " " + good.path + " " + bad.path + " 2>&1; echo exit $?");
}

CASE(the_first_difference_is_the_cause)
{
    TempFile good, bad;
    capture(good, [](cuout_output *out) { diffuse<<<32, WIDTH>>>(handle_of(out), NO_FAULT, nullptr); });
    for (Fault fault : {NO_FAULT, LARGE_ERROR, ONE_ULP}) {
        capture(bad, [=](cuout_output *out) {
            stay_silent<<<1, 1>>>();
            diffuse<<<32, WIDTH>>>(handle_of(out), fault, nullptr);
        });
        std::string first = diff(good, bad, "--top 1");
        if (fault == NO_FAULT) {
            SAME(first, "No difference in 49152 messages.\nexit 0\n");
            continue;
        }
        HAS(first, "block 11,0,0, thread 160,0,0, call 3 of ");
        HAS(first, "bad:  round 2 heat ");
        HAS(first, fault == ONE_ULP ? "(1 float ulp," : "10 of 49152 messages differ.");
        HAS(first, "exit 1\n");
    }
    HAS(diff(good, bad, "--ulps 4"), "exit 0\n");
}

CASE(streams_match_in_any_order)
{
    TempFile good, bad;
    cudaStream_t streams[] = {new_stream(), new_stream(), new_stream()};
    for (const TempFile *file : {&good, &bad}) {
        capture(*file, [&](cuout_output *out) {
            for (int i = 0; i < 6; i++)
                diffuse<<<40 - 5 * i, WIDTH, 0, streams[file == &bad ? i % 3 : 0]>>>(
                    handle_of(out), file == &bad && i == 4 ? LARGE_ERROR : NO_FAULT, nullptr);
        });
    }
    std::string first = diff(good, bad, "--top 1");
    HAS(first, "block 11,0,0, thread 160,0,0, call 3 of ");
    HAS(first, "10 of 253440 messages differ.\nexit 1\n");
}

CASE(a_graph_matches_plain_launches_with_its_dumps)
{
    TempFile good, bad;
    float *result;
    OK(cudaMalloc(&result, 16 * WIDTH * sizeof *result));
    cudaStream_t stream = new_stream();
    auto step = [&](cuout_output *out, Fault fault) {
        const long long shape[] = {16, WIDTH};
        cuout_tensor tensor = {};
        tensor.data = result;
        tensor.type = CUOUT_FLOAT32;
        tensor.dimensions = 2;
        tensor.shape = shape;
        diffuse<<<16, WIDTH, 0, stream>>>(handle_of(out), fault, result);
        OK(cuout_dump(out, "heat", &tensor, 0, stream));
    };
    capture(good, [&](cuout_output *out) {
        for (int i = 0; i < 3; i++)
            step(out, NO_FAULT);
    });
    capture(bad, [&](cuout_output *out) {
        cudaGraph_t graph;
        cudaGraphExec_t replay;
        OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
        step(out, LARGE_ERROR);
        OK(cudaStreamEndCapture(stream, &graph));
        OK(cudaGraphInstantiateWithFlags(&replay, graph, 0));
        for (int i = 0; i < 3; i++)
            OK(cudaGraphLaunch(replay, stream));
    });
    std::string all = diff(good, bad, "--top 11");
    HAS(all.substr(0, all.find('\n')), "block 11,0,0, thread 160,0,0, call 3 of ");
    HAS(all, "   heat[11, 157]: ");
    HAS(all, "4 of 4096 elements differ");
    HAS(all, "33 of 73731 messages differ.\nexit 1\n");
}
