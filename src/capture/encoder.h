/* The encoder for capture files. */
#ifndef CUO_CAPTURE_ENCODER_H
#define CUO_CAPTURE_ENCODER_H

#include "encode/encoder.h"

extern const struct encoder cuo_capture_encoder;
/* Writes only the blocks of messages, for a memory output. Such an output takes no spans or notes. */
extern const struct encoder cuo_message_blocks_encoder;

#endif
