/* The checksum of a capture file's blocks. */
#include "capture/crc.h"

#include "support.h"

#include <zlib.h>

CASE(is_zlibs_at_any_length_and_alignment)
{
    static char bytes[MIB];
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)((state = state * 1664525 + 1013904223) >> 24);
    for (size_t start = 0; start < 17; start++)
        for (size_t size = 0; start + size <= sizeof bytes; size += size < 2000 ? 1 : size)
            assert_int_equal(cuo_body_crc(bytes + start, size), crc32_z(0, (const Bytef *)bytes + start, size));
}
