/* Fuzzes the frame reader, from a ring's bytes through definitions to text. */
#include "decoder.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    decode_frames(input, size);
    return 0;
}
