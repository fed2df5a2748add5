/* Fuzzes the format parser, and the renderer behind it. */
#include "decoder.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    decode_format(input, size);
    return 0;
}
