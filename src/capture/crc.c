/*
 * zlib's CRC takes longer than reading a cached file does. So on x86-64 a body is first folded into 16 bytes that leave
 * the same remainder, and zlib gets only those.
 */
#include "capture/crc.h"

#include "capture/layout.h"

#ifdef __x86_64__
#include <wmmintrin.h>

enum { PART_BYTES = sizeof(__m128i), PARTS = 4, STEP_BYTES = PARTS * PART_BYTES, LEAST_BYTES = 4 * STEP_BYTES };

static __m128i load(const char *bytes)
{
    return _mm_loadu_si128((const void *)bytes);
}

/* Moves `part` forward by the distance that `powers` stand for, and adds the bytes that are there. */
__attribute__((target("pclmul"))) static __m128i fold(__m128i part, __m128i powers, __m128i next)
{
    return _mm_clmulepi64_si128(part, powers, 0x00) ^ _mm_clmulepi64_si128(part, powers, 0x11) ^ next;
}

__attribute__((target("pclmul"))) static uint32_t folded_crc(const char *bytes, size_t size)
{
    /* For a distance of n bits: x^(n - 32) and x^(n + 32) modulo the CRC's polynomial, as 33 bits in reverse. */
    const __m128i by_step = _mm_set_epi64x(0x1c6e41596, 0x154442bd4), by_part = _mm_set_epi64x(0xccaa009e, 0x1751997d0);
    __m128i parts[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        parts[i] = load(bytes + i * PART_BYTES);
    parts[0] ^= _mm_cvtsi32_si128(-1); /* a CRC-32 starts from all ones */
    size_t done = STEP_BYTES;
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
    if (size >= LEAST_BYTES && __builtin_cpu_supports("pclmul"))
        return folded_crc(bytes, size);
#endif
    return cuo_crc(bytes, size);
}
