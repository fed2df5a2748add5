/*
 * The kernel behind cuout_dump. Each warp reads pieces of the tensor, sends each as a frame, and tallies their values.
 * The block that ends last sends the summary. All state is in the launch, so each replay of a graph is a whole dump.
 */
#include "dump/plan.h"

#include <cuda_fp16.h>
#include <cuout/detail/lane.cuh>

#include <cuout/detail/put.h>

namespace
{

enum { WARP = 32, WARPS = CUO_DUMP_THREADS / WARP };
constexpr unsigned ALL_LANES = ~0u;

struct Tally {
    double least, most, sum;
    cuout_u64 nan_count, hash;

    static __device__ Tally empty()
    {
        return {NAN, NAN, 0, 0, 0};
    }
    /* fmin and fmax pass over a NaN. */
    __device__ void add(const Tally &other)
    {
        *this = {fmin(least, other.least), fmax(most, other.most), sum + other.sum, nan_count + other.nan_count,
                 hash + other.hash};
    }
};

/*
 * Where the blocks of one launch leave their tallies, to be added up in a fixed order, so that equal tensors have equal
 * means. A launch's number chooses its place. A GPU runs at most 128 kernels at once, so two rarely want the same.
 */
struct Meeting {
    cuout_u64 launch; /* plus one, or zero while the place is free */
    unsigned arrivals;
    Tally tallies[CUO_MAX_DUMP_BLOCKS];
};
enum { MEETINGS = 256 };
__device__ Meeting meetings[MEETINGS];

__device__ float from_half(cuout_u64 bits)
{
    return __half2float(__ushort_as_half((unsigned short)bits));
}

/* Returns the value of the part in the low bits of `bits`. */
template <int Bytes> __device__ double value_of(cuout_u64 bits, cuout_u32 type)
{
    if constexpr (Bytes == 8)
        return type == 'D'   ? __longlong_as_double((long long)bits)
               : type == 'L' ? (double)(long long)bits
                             : (double)bits;
    if constexpr (Bytes == 4)
        return type == 'F' ? __uint_as_float((unsigned)bits) : type == 'I' ? (double)(int)bits : (double)(unsigned)bits;
    if constexpr (Bytes == 2)
        return type == 'H'   ? from_half(bits)
               : type == 'B' ? __uint_as_float((unsigned)bits << 16)
               : type == 'G' ? (float)(short)bits
                             : (float)(unsigned short)bits;
    if (type == 'X') /* E4M3 is a half with one bit of exponent less, and one NaN */
        return (bits & 0x7f) == 0x7f ? NAN : 256 * from_half((bits & 0x80) << 8 | (bits & 0x7f) << 7);
    return type == 'Y' ? from_half(bits << 8) : type == 'A' ? (float)(signed char)bits : (float)(unsigned char)bits;
}

/* Returns the place of part number `index`, in parts from the data's start. Sets `*run` to the parts left on its axis.
 */
__device__ long long place_of(const dump_plan &plan, cuout_u64 index, cuout_u64 *run)
{
    long long place = 0;
    for (cuout_u32 axis = 0; axis < plan.axis_count; axis++) {
        cuout_u64 size = plan.axes[axis].size, outer = axis + 1 < plan.axis_count ? index / size : 0;
        index -= outer * size;
        place += (long long)index * plan.axes[axis].stride;
        *run = axis ? *run : size - index;
        index = outer;
    }
    return place;
}

/* Returns `count` parts from number `first` on, and zeros after them. */
template <class Part> __device__ ulonglong2 load_parts(const dump_plan &plan, cuout_u64 first, unsigned count)
{
    constexpr unsigned PER_WORD = 8 / sizeof(Part);
    cuout_u64 run = 0, words[2] = {};
    const Part *at = (const Part *)plan.data + place_of(plan, first, &run);
    if (count == 2 * PER_WORD && run >= count && plan.axes[0].stride == 1 && (cuout_u64)at % sizeof(ulonglong2) == 0)
        return *(const ulonglong2 *)at;
#pragma unroll 1
    for (unsigned i = 0; i < count; i++, run--, at += plan.axes[0].stride) {
        if (!run)
            at = (const Part *)plan.data + place_of(plan, first + i, &run);
        cuout_u64 bits = (cuout_u64)*at << i % PER_WORD * 8 * sizeof(Part);
        words[0] |= i < PER_WORD ? bits : 0;
        words[1] |= i < PER_WORD ? 0 : bits;
    }
    return {words[0], words[1]};
}

/* Returns chunk number `index` of the tensor, and tallies it. */
template <class Part> __device__ cuout_chunk read_chunk(const dump_plan &plan, cuout_u64 index, Tally *tally)
{
    constexpr unsigned PER_WORD = 8 / sizeof(Part);
    unsigned count = (unsigned)min(plan.bytes - index * CUOUT_CHUNK_BYTES, 16ull) / sizeof(Part);
    ulonglong2 words = load_parts<Part>(plan, index * 2 * PER_WORD, count);
    tally->hash += cuo_hash_of_chunk(index, words.x, words.y);
#pragma unroll 2
    for (unsigned i = 0; i < count; i++) {
        double value = value_of<sizeof(Part)>((i < PER_WORD ? words.x : words.y) >> i % PER_WORD * 8 * sizeof(Part),
                                              plan.part_type);
        tally->add({value, value, value, value != value, 0});
    }
    return {{(cuout_u32)words.x, (cuout_u32)(words.x >> 32), (cuout_u32)words.y, (cuout_u32)(words.y >> 32)}};
}

/* One frame that a whole warp writes. Its header is that of thread 0 of block 0, whichever warp it is. */
class Frame
{
  public:
    __device__ Frame(const dump_plan &plan, tensor_frame kind, cuout_u32 body)
    {
        cuout_u64 address = 0;
        if (!cuout_lane_index()) {
            cuout_header caller = cuout_caller();
            cuout_header header = {};
            header.output = plan.output;
            header.site = kind;
            header.lanes = 1;
            header.kind = CUOUT_FRAME_TENSOR;
            header.shape = 1 << 16 | 1;
            header.launch = caller.launch;
            header.multiprocessor = caller.multiprocessor;
            header.level = CUOUT_INFO;
            memcpy((void *)&draft.header, &header, sizeof header);
            asm volatile("" ::: "memory");
            draft.control = (cuout_device_control *)plan.control;
            cuout_begin_frame(&draft, body);
            address = (cuout_u64)draft.frame;
        }
        chunks = (cuout_chunk *)__shfl_sync(ALL_LANES, address, 0);
        __syncwarp(); /* without it a lane could write before the first one has seen the room free */
    }
    __device__ void put(cuout_u32 index, cuout_chunk chunk) const
    {
        cuout_lane_store_chunk(chunks + index, chunk);
    }
    __device__ void publish()
    {
        __syncwarp(); /* without it the release would not cover the other lanes' stores */
        if (!cuout_lane_index())
            cuout_lane_commit(cuout_commit_of(&draft), CUOUT_COMMITTED);
    }

  private:
    cuout_draft draft;
    cuout_chunk *chunks;
};

template <class Part> __device__ void dump_piece(const dump_plan &plan, cuout_u64 offset, Tally *tally)
{
    cuout_u32 size = (cuout_u32)min(plan.bytes - offset, (cuout_u64)CUO_PIECE_BYTES), chunks = cuout_chunks_for(size);
    cuout_u64 first = offset / CUOUT_CHUNK_BYTES;
    cuout_u32 lane = cuout_lane_index();
    if (!plan.summary.has_pieces) {
        for (cuout_u32 i = lane; i < chunks; i += WARP)
            read_chunk<Part>(plan, first + i, tally);
        return;
    }
    Frame frame(plan, TENSOR_PIECE, CUO_PIECE_START - CUOUT_HEADER_CHUNKS + chunks);
    cuout_chunk bytes = {{1, 0, size, CUO_PIECE_START}};
    cuout_chunk numbers = {
        {(cuout_u32)offset, (cuout_u32)(offset >> 32), (cuout_u32)plan.bytes, (cuout_u32)(plan.bytes >> 32)}};
    if (lane < CUO_PIECE_START - CUOUT_HEADER_CHUNKS) /* a whole cell, so that the host has no part of one to merge */
        frame.put(CUOUT_HEADER_CHUNKS + lane, lane ? numbers : bytes);
    for (cuout_u32 i = lane; i < chunks; i += WARP)
        frame.put(CUO_PIECE_START + i, read_chunk<Part>(plan, first + i, tally));
    frame.publish();
}

/* Returns the sum of a warp's tallies, in its first lane. */
__device__ Tally add_up_warp(Tally tally)
{
    for (int apart = WARP / 2; apart; apart /= 2) {
        auto beside = [=](auto value) { return __shfl_down_sync(ALL_LANES, value, apart); };
        tally.add(
            {beside(tally.least), beside(tally.most), beside(tally.sum), beside(tally.nan_count), beside(tally.hash)});
    }
    return tally;
}

/*
 * The first warp of each block calls this with the block's tally in its first lane. Returns true in the block that
 * comes last, and then that lane's tally is the whole tensor's.
 */
__device__ bool meet(Tally *tally)
{
    cuout_u64 launch = cuout_caller().launch + 1;
    Meeting *meeting = &meetings[launch % MEETINGS];
    bool is_last = false;
    if (!cuout_lane_index()) {
        for (cuout_u64 holder; (holder = atomicCAS(&meeting->launch, 0, launch)) && holder != launch;)
            __nanosleep(1000);
        meeting->tallies[blockIdx.x] = *tally;
        __threadfence_system(); /* so that this block's pieces, too, come before the summary */
        is_last = atomicInc(&meeting->arrivals, gridDim.x - 1) == gridDim.x - 1;
    }
    if (!__shfl_sync(ALL_LANES, is_last, 0))
        return false;
    __threadfence();
    Tally sum = Tally::empty();
    for (unsigned block = cuout_lane_index(); block < gridDim.x; block += WARP) {
        const volatile Tally &other = meeting->tallies[block];
        sum.add({other.least, other.most, other.sum, other.nan_count, other.hash});
    }
    *tally = add_up_warp(sum);
    if (!cuout_lane_index())
        atomicExch(&meeting->launch, 0);
    return true;
}

/* A warp calls this, with the whole tensor's tally in its first lane. */
__device__ void send_summary(const dump_plan &plan, Tally tally)
{
    __shared__ summary_row row;
    if (!cuout_lane_index()) {
        row = plan.summary;
        if (plan.bytes) {
            row.least = tally.least;
            row.most = tally.most;
            row.mean = tally.nan_count ? NAN : tally.sum / (double)(plan.bytes / plan.part_bytes);
            row.nan_count = tally.nan_count;
            row.hash = tally.hash;
        }
    }
    Frame frame(plan, TENSOR_SUMMARY, plan.summary_chunks);
    for (cuout_u32 i = cuout_lane_index(); i < plan.summary_chunks; i += WARP)
        frame.put(CUOUT_HEADER_CHUNKS + i,
                  ((const cuout_chunk *)(i < sizeof row / CUOUT_CHUNK_BYTES ? &row : &plan.summary))[i]);
    frame.publish();
}

} // namespace

extern "C" __global__ __launch_bounds__(CUO_DUMP_THREADS) void cuout_dump(const __grid_constant__ dump_plan plan)
{
    __shared__ Tally tallies[WARPS];
    if (((const cuout_device_control *)plan.control)->magic != CUOUT_WIRE_MAGIC) /* a replay after cuout_shutdown */
        return;
    Tally tally = Tally::empty();
    unsigned warp = threadIdx.x / WARP;
    for (cuout_u64 offset = (cuout_u64)(blockIdx.x * WARPS + warp) * CUO_PIECE_BYTES; offset < plan.bytes;
         offset += (cuout_u64)gridDim.x * WARPS * CUO_PIECE_BYTES) {
        if (plan.part_bytes == 1)
            dump_piece<unsigned char>(plan, offset, &tally);
        else if (plan.part_bytes == 2)
            dump_piece<unsigned short>(plan, offset, &tally);
        else if (plan.part_bytes == 4)
            dump_piece<cuout_u32>(plan, offset, &tally);
        else
            dump_piece<cuout_u64>(plan, offset, &tally);
    }
    tally = add_up_warp(tally);
    if (!cuout_lane_index())
        tallies[warp] = tally;
    __syncthreads();
    if (warp)
        return;
    tally = add_up_warp(threadIdx.x < WARPS ? tallies[threadIdx.x] : Tally::empty());
    if (gridDim.x == 1 || meet(&tally))
        send_summary(plan, tally);
}
