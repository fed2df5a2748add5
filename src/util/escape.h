/* Keeps a user's text from acting on a terminal, or from breaking the line that it is shown in. */
#ifndef CUO_UTIL_ESCAPE_H
#define CUO_UTIL_ESCAPE_H

#include "util/buffer.h"

#include <stdint.h>

/* Decodes the character that starts `text`, which is not empty. Returns its length, or 0 if it is not valid UTF-8. */
size_t cuo_decode_utf8(struct span text, uint32_t *code);

/* Returns true for the ASCII and C1 controls, and for Unicode's line separators and changes of text direction. */
static inline bool cuo_is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* The most bytes that one byte of text becomes. */
enum { CUO_ESCAPE_BYTES = 4 };

/*
 * Copies `text` with a NUL after it, and writes each byte of a control or of invalid UTF-8 as C would: \n or \x1b.
 * Leaves backslashes alone, so a second pass changes nothing. Stops at a whole character if `capacity` is too small.
 * Returns the length of the copy.
 */
size_t cuo_escape(char *to, size_t capacity, const char *text);

/* Appends `text` as cuo_escape writes it. A NUL follows the buffer's end. Returns false if there is no memory. */
bool cuo_append_escaped(struct buffer *to, const char *text);

#endif
