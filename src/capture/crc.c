/*
 * zlib's CRC takes longer than reading a cached file does. So on x86-64 a body is first folded into 16 bytes that leave
 * the same remainder, and zlib gets only those.
 */
#include "capture/crc.h"

#include "capture/layout.h"

#include <stdbool.h>

#ifdef __x86_64__
#include <immintrin.h>

enum { PART_BYTES = sizeof(__m128i), PARTS = 4, STEP_BYTES = PARTS * PART_BYTES };
enum { STEPS = 4, STRIDE_BYTES = STEPS * STEP_BYTES, WIDE_FROM_BYTES = 4 * STRIDE_BYTES };

/* For a distance of n bits: x^(n + 32) and x^(n - 32) modulo the CRC's polynomial, as 33 bits in reverse. */
static const __m128i by_part = {0x1751997d0, 0xccaa009e}, by_step = {0x154442bd4, 0x1c6e41596},
                     by_stride = {0x11542778a, 0x1322d1430};

static __m128i load(const char *bytes)
{
    return _mm_loadu_si128((const void *)bytes);
}

/* Moves `part` forward by the distance that `powers` stand for, and adds the bytes that are there. */
__attribute__((target("pclmul"))) static __m128i fold(__m128i part, __m128i powers, __m128i next)
{
    return _mm_clmulepi64_si128(part, powers, 0x00) ^ _mm_clmulepi64_si128(part, powers, 0x11) ^ next;
}

/* As `fold`, for all the parts of a step at once. */
__attribute__((target("avx512f,vpclmulqdq"))) static __m512i fold_step(__m512i step, __m128i powers, __m512i next)
{
    __m512i all = _mm512_broadcast_i32x4(powers);
    return _mm512_clmulepi64_epi128(step, all, 0x00) ^ _mm512_clmulepi64_epi128(step, all, 0x11) ^ next;
}

/* Folds most of the input into `parts`, which stand for its first step. Returns how many bytes they then stand for. */
__attribute__((target("avx512f,vpclmulqdq"))) static size_t fold_strides(__m128i *parts, const char *bytes, size_t size)
{
    __m512i steps[STEPS];
    for (size_t i = 0; i < STEPS; i++)
        steps[i] = _mm512_loadu_si512(i ? bytes + i * STEP_BYTES : (const char *)parts);
    size_t done = STRIDE_BYTES;
    for (; size - done >= STRIDE_BYTES; done += STRIDE_BYTES)
#pragma GCC unroll 4
        for (size_t i = 0; i < STEPS; i++)
            steps[i] = fold_step(steps[i], by_stride, _mm512_loadu_si512(bytes + done + i * STEP_BYTES));
    for (size_t i = 1; i < STEPS; i++)
        steps[0] = fold_step(steps[0], by_step, steps[i]);
    _mm512_storeu_si512(parts, steps[0]);
    return done;
}

__attribute__((target("pclmul"))) static uint32_t folded_crc(const char *bytes, size_t size)
{
    __m128i parts[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        parts[i] = load(bytes + i * PART_BYTES);
    parts[0] ^= _mm_cvtsi32_si128(-1); /* a CRC-32 starts from all ones */
    bool is_wide = size >= WIDE_FROM_BYTES && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("vpclmulqdq");
    size_t done = is_wide ? fold_strides(parts, bytes, size) : STEP_BYTES;
    for (; size - done >= STEP_BYTES; done += STEP_BYTES)
#pragma GCC unroll 4
        for (size_t i = 0; i < PARTS; i++)
            parts[i] = fold(parts[i], by_step, load(bytes + done + i * PART_BYTES));
    __m128i all = fold(fold(fold(parts[0], by_part, parts[1]), by_part, parts[2]), by_part, parts[3]);
    uLong crc = crc32_z(UINT32_MAX, (const Bytef *)&all, sizeof all); /* zlib inverts that start, to zero */
    return (uint32_t)crc32_z(crc, (const Bytef *)bytes + done, size - done);
}
#endif

uint32_t cuo_body_crc(const char *bytes, size_t size)
{
#ifdef __x86_64__
    if (size >= STRIDE_BYTES && __builtin_cpu_supports("pclmul"))
        return folded_crc(bytes, size);
#endif
    return cuo_crc(bytes, size);
}
