/*
 * A pipeline of two warps in each block, which can get stuck: the producer of one block can forget to hand over one
 * round's stage. Launch it with PIPELINE_THREADS threads.
 */
#pragma once

#include <cuout.h>

enum { PIPELINE_STAGES = 4, PIPELINE_THREADS = 64 };

struct PipelinePlan {
    int rounds;
    int stuck_block = -1, stuck_round = -1;
    unsigned long long give_up_ns = 2000000000; /* after which a warp that is waiting returns */
};

/* A barrier in shared memory whose phase ends at each arrival: an mbarrier, or before Hopper a counter. */
struct StageBarrier {
    unsigned long long state;

#if __CUDA_ARCH__ >= 900
    __device__ unsigned address()
    {
        return __cvta_generic_to_shared(this);
    }
    __device__ void init()
    {
        asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(address()) : "memory");
    }
    __device__ void arrive()
    {
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address()) : "memory");
    }
    __device__ bool try_wait(int parity)
    {
        unsigned has_ended;
        asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
                     : "=r"(has_ended)
                     : "r"(address()), "r"(parity)
                     : "memory");
        return has_ended;
    }
#else
    __device__ void init()
    {
        state = 0;
    }
    __device__ void arrive()
    {
        __threadfence_block();
        atomicAdd(&state, 1);
    }
    __device__ bool try_wait(int parity)
    {
        bool has_ended = *(volatile unsigned long long *)&state % 2 != (unsigned)parity;
        __threadfence_block();
        return has_ended;
    }
#endif

    static __device__ unsigned long long now()
    {
        unsigned long long time;
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
        return time;
    }

    /* Waits for the phase with this parity to end. Returns false if it gives up. */
    __device__ bool wait(int parity, unsigned long long give_up_ns)
    {
        if (try_wait(parity))
            return true;
        for (unsigned long long start = now(); !try_wait(parity);)
            if (now() - start > give_up_ns)
                return false;
        return true;
    }
};

/* A block that finishes stores the sum of its rounds' numbers, modulo 2^32, in its element of `sums`, if there is one.
 */
template <bool LeavesNotes> __global__ void run_pipeline(PipelinePlan plan, unsigned *sums)
{
    __shared__ StageBarrier full[PIPELINE_STAGES], empty[PIPELINE_STAGES];
    __shared__ unsigned stages[PIPELINE_STAGES][32];
    unsigned lane = threadIdx.x % 32, sum = 0;
    bool is_producer = threadIdx.x < 32;
    if (threadIdx.x < PIPELINE_STAGES) {
        full[lane].init();
        empty[lane].init();
    }
    __syncthreads();
    for (int round = 0; round < plan.rounds; round++) {
        int stage = round % PIPELINE_STAGES, parity = round / PIPELINE_STAGES % 2;
        if (is_producer) {
            if constexpr (LeavesNotes)
                cuout_note("producer waits empty[%d], round %d", stage, round);
            if (!empty[stage].wait(!parity, plan.give_up_ns))
                return;
            stages[stage][lane] = round;
            __syncwarp();
            if (lane == 0 && !((int)blockIdx.x == plan.stuck_block && round == plan.stuck_round))
                full[stage].arrive();
        } else {
            if constexpr (LeavesNotes)
                cuout_note("consumer waits full[%d], round %d", stage, round);
            if (!full[stage].wait(parity, plan.give_up_ns))
                return;
            sum += stages[stage][lane];
            __syncwarp();
            if (lane == 0)
                empty[stage].arrive();
        }
    }
    if constexpr (LeavesNotes)
        cuout_note("done after %d rounds", plan.rounds);
    if (sums && threadIdx.x == 32)
        sums[blockIdx.x] = sum;
}
