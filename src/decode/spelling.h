/* Splits the source text of a call's arguments, as the preprocessor quotes it, into the text of each. */
#ifndef CUO_DECODE_SPELLING_H
#define CUO_DECODE_SPELLING_H

#include "util/buffer.h"

/*
 * Fills in `count` spans of `spelling`, which can end in a comma. Returns false if it does not have that many
 * arguments, as when a macro or a parameter pack stands for several.
 */
bool cuo_split_spelling(const char *spelling, struct span *texts, int count);

#endif
