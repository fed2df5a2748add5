/* Checksummed messages of mixed size, and a ledger that detects one that is lost, doubled, torn or out of order. */
#pragma once

#include "harness.cuh"

#include <charconv>

enum { PATTERN = 4000 };

__host__ __device__ inline unsigned checksum(unsigned thread, unsigned round)
{
    unsigned x = (thread * 0x9e3779b1u ^ round) * 0x85ebca6bu;
    x = (x ^ x >> 15) * 0xc2b2ae35u;
    return x ^ x >> 13;
}

/* Mostly short, and now and then too long for a whole warp's to share a small ring's frame. */
__host__ __device__ inline unsigned text_length(unsigned sum)
{
    return sum % 4096 == 1 ? sum / 4096 % PATTERN : sum % 16 == 0 ? sum / 16 % 200 : sum / 16 % 16;
}

inline const std::string &pattern()
{
    static const std::string text = [] {
        std::string letters;
        for (unsigned i = 0; i < PATTERN; i++)
            letters += (char)('a' + checksum(i, 0) % 26);
        return letters;
    }();
    return text;
}

inline const char *device_pattern()
{
    char *copy;
    OK(cudaMalloc(&copy, PATTERN + 1));
    OK(cudaMemcpy(copy, pattern().c_str(), PATTERN + 1, cudaMemcpyHostToDevice));
    OK(cudaStreamSynchronize(nullptr));
    return copy;
}

/* Two sites with different rows, so that a warp splits between them. */
__device__ inline int say(cuout_handle handle, const char *letters, unsigned thread, unsigned round)
{
    unsigned sum = checksum(thread, round);
    const char *text = letters + PATTERN - text_length(sum);
    if (sum >> 28)
        return cuout_fprintf(handle, "%u %u %u %s\n", thread, round, sum, text);
    return cuout_fprintf(handle, "%llu %lld %.0f %.*s%c", (unsigned long long)thread, (long long)round, (double)sum,
                         PATTERN, text, '\n');
}

/*
 * Sends mostly numbers, which a lone lane puts in a small frame of one cell or two, and now and then a string. The
 * second cell holds only the checksum's top bit, so it often has what the ring's last lap left there.
 */
__device__ inline int say_mostly_numbers(cuout_handle handle, const char *letters, unsigned thread, unsigned round)
{
    unsigned sum = checksum(thread, round);
    if (sum >> 20 & 1)
        return cuout_fprintf(handle, "%u %u %u #%u\n", thread, round, sum, ~sum);
    if (sum >> 21 & 3)
        return cuout_fprintf(handle, "%u %u %u #%u %u\n", thread, round, sum, ~sum, sum >> 31);
    return say(handle, letters, thread, round);
}

/* Runs `step` in each lane of a whole warp, one lane at a time. */
template <class Step> __device__ void in_turns(Step step)
{
#pragma unroll 1
    for (unsigned lane = 0; lane < 32; lane++) {
        if (threadIdx.x % 32 == lane)
            step();
        __syncwarp();
    }
}

[[maybe_unused]] static __global__ void chatter_alone(cuout_handle handle, const char *letters, unsigned first_round,
                                                      unsigned rounds)
{
    for (unsigned round = first_round; round < first_round + rounds; round++)
        in_turns([=] { say_mostly_numbers(handle, letters, thread_id(), round); });
}

[[maybe_unused]] static __global__ void chatter(cuout_handle handle, const char *letters, unsigned first_round,
                                                unsigned rounds)
{
    for (unsigned round = first_round; round < first_round + rounds; round++)
        say(handle, letters, thread_id(), round);
}

struct Turns {
    std::vector<unsigned> next; /* per thread, the round that must come next */
    cuout_output *out;
    bool is_in_turns = false; /* the kernel uses in_turns, so a warp's lanes must come in order too */

    /* Notes a message, and returns true if it is the one that must come next. */
    bool comes(unsigned thread, unsigned round)
    {
        return thread < next.size() && round == next[thread]++ &&
               (!is_in_turns || (thread % 32 ? next[thread - 1] == round + 1 : next[thread + 31] == round));
    }

    void close_after(unsigned rounds)
    {
        OK(cuout_close(out));
        SAME(std::count(next.begin(), next.end(), rounds), next.size());
    }
};

struct Ledger : Turns {
    const std::string &letters = pattern();

    explicit Ledger(size_t threads) : Turns{std::vector<unsigned>(threads), open_callback(*this)} {}

    bool is_tail_of(unsigned sum, const char *at, const char *end) const
    {
        unsigned complement = sum;
        if (*at == '#') {
            at = std::from_chars(at + 1, end, complement).ptr;
            return complement == ~sum && (sum >> 20 & 1 ? at == end : at + 2 == end && at[1] == "01"[sum >> 31]);
        }
        size_t length = text_length(sum);
        return at + length == end && !memcmp(at, &letters[PATTERN - length], length);
    }

    void operator()(const cuout_message &message)
    {
        unsigned field[3] = {};
        const char *at = message.bytes, *end = at + message.size;
        for (unsigned &number : field)
            at = std::from_chars(at, end, number).ptr + 1;
        auto [thread, round, sum] = field;
        if (!comes(thread, round) || sum != checksum(thread, round) || at >= end || !is_tail_of(sum, at, end - 1) ||
            end[-1] != '\n')
            fail(__FILE__, __LINE__, "wrong, or out of turn: " + std::string(message.bytes));
    }
};

/* Sends a record of 16 bytes, which a lone lane puts in a bare frame, or now and then one that has it twice. */
__device__ inline int write_numbers(cuout_handle handle, unsigned thread, unsigned round)
{
    unsigned sum = checksum(thread, round);
    uint4 twice[] = {{thread, round, sum, ~sum}, {thread, round, sum, ~sum}};
    return cuout_write(handle, twice, sum % 16384 ? sizeof *twice : sizeof twice);
}

[[maybe_unused]] static __global__ void write_alone(cuout_handle handle, unsigned rounds)
{
    for (unsigned round = 0; round < rounds; round++)
        in_turns([=] { write_numbers(handle, thread_id(), round); });
}

/* Most rounds are one headerless frame. One in 16 has the lanes in turns, so that the kinds of frame must keep order.
 */
[[maybe_unused]] static __global__ void write_together(cuout_handle handle, unsigned rounds)
{
    for (unsigned round = 0; round < rounds; round++, __syncwarp())
        if (round % 16 == 3)
            in_turns([=] { write_numbers(handle, thread_id(), round); });
        else
            write_numbers(handle, thread_id(), round);
}

/* A Ledger for write_numbers. */
struct RecordLedger : Turns {
    explicit RecordLedger(size_t threads) : Turns{std::vector<unsigned>(threads), nullptr}
    {
        auto call = [](void *user, const cuout_batch *batch) { return ((RecordLedger *)user)->take(*batch), 0; };
        OK(cuout_open_batch_callback(&out, call, this, nullptr));
    }

    void take(const cuout_batch &batch)
    {
        const uint4 *record = (const uint4 *)batch.bytes;
        for (size_t i = 0; i < batch.count; i++) {
            auto [thread, round, sum, complement] = *record;
            if (!comes(thread, round))
                fail(__FILE__, __LINE__,
                     "out of turn: thread " + std::to_string(thread) + ", round " + std::to_string(round));
            CHECK(sum == checksum(thread, round) && complement == ~sum);
            CHECK(sum % 16384 || !memcmp(record, record + 1, sizeof *record));
            record += sum % 16384 ? 1 : 2;
        }
        CHECK((const char *)record == (const char *)batch.bytes + batch.size);
    }
};
