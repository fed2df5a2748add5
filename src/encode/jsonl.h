/* The encoder for JSON Lines: one object on one line for each message. */
#ifndef CUO_ENCODE_JSONL_H
#define CUO_ENCODE_JSONL_H

#include "encode/encoder.h"

extern const struct encoder cuo_jsonl_encoder;

#endif
