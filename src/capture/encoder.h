/* The encoder for capture files. */
#ifndef CUO_CAPTURE_ENCODER_H
#define CUO_CAPTURE_ENCODER_H

#include "encode/encoder.h"

extern const struct encoder cuo_capture_encoder;

#endif
