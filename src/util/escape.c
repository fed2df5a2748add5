/* Decodes UTF-8, and escapes control characters. */
#include "util/escape.h"

#include <stdio.h>

/* The bounds of the second byte are from Unicode's table of well-formed UTF-8. */
size_t cuo_decode_utf8(struct span text, uint32_t *code)
{
    const unsigned char *at = (const void *)text.bytes;
    size_t length = *at < 0x80 ? 1 : *at < 0xc2 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : *at < 0xf5 ? 4 : 0;
    if (!length || length > text.size)
        return 0;
    unsigned least = *at == 0xe0 ? 0xa0 : *at == 0xf0 ? 0x90 : 0x80;
    unsigned most = *at == 0xed ? 0x9f : *at == 0xf4 ? 0x8f : 0xbf;
    *code = length == 1 ? *at : *at & 0x7fu >> length;
    for (size_t i = 1; i < length; i++, least = 0x80, most = 0xbf) {
        if (at[i] < least || at[i] > most)
            return 0;
        *code = *code << 6 | (at[i] & 0x3f);
    }
    return length;
}

size_t cuo_escape(char *to, size_t capacity, const char *text)
{
    size_t size = 0;
    for (; size + 1 < capacity && *text >= ' ' && *text <= '~'; text++) /* which is all of most texts */
        to[size++] = *text;
    for (const char *end = text + strlen(text); text < end;) {
        char escape[CUO_ESCAPE_BYTES + 1];
        uint32_t code;
        struct span piece = {text, cuo_decode_utf8((struct span){text, (size_t)(end - text)}, &code)};
        if (piece.size && !cuo_is_control(code)) {
            text += piece.size;
        } else {
            unsigned char byte = (unsigned char)*text++;
            snprintf(escape, sizeof escape, "\\x%02x", byte);
            piece.bytes = byte == '\n' ? "\\n" : byte == '\r' ? "\\r" : byte == '\t' ? "\\t" : escape;
            piece.size = strlen(piece.bytes);
        }
        if (size + piece.size >= capacity)
            break;
        memcpy(to + size, piece.bytes, piece.size);
        size += piece.size;
    }
    to[size] = 0;
    return size;
}

bool cuo_append_escaped(struct buffer *to, const char *text)
{
    size_t most = CUO_ESCAPE_BYTES * strlen(text) + 1;
    if (!cuo_buffer_reserve(to, most))
        return false;
    to->size += cuo_escape(to->bytes + to->size, most, text);
    return true;
}
