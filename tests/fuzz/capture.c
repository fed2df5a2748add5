/* Fuzzes the capture file's reader, from a file's bytes to text. */
#include "decoder.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    decode_capture(input, size);
    return 0;
}
