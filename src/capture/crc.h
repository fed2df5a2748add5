/* The CRC-32 of a block's body. */
#ifndef CUO_CAPTURE_CRC_H
#define CUO_CAPTURE_CRC_H

#include <stddef.h>
#include <stdint.h>

/* Returns what cuo_crc does. For long inputs it is several times as fast, if the CPU can multiply without carries. */
uint32_t cuo_body_crc(const char *bytes, size_t size);

#endif
