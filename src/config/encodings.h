/* The encodings that an output can have, and how they are chosen. */
#ifndef CUO_CONFIG_ENCODINGS_H
#define CUO_CONFIG_ENCODINGS_H

#include "encode/encoder.h"
#include "util/words.h"

/* The words of CUOUT_FORMAT, each with its cuout_format, and the list of them that an error shows. */
extern const struct unit_word cuo_format_words[];
extern const char cuo_format_choices[];

/* Finds the encoder for a cuout_format and a path, which may be NULL. Returns 0 or CUOUT_ERR_INVALID. */
int cuo_choose_encoder(int format, const char *path, const struct encoder **encoder);

#endif
