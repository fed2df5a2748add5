/* Walks the attributes in a cubin's .nv.info sections. The layout is not documented: it is as nvdisasm shows it. */
#ifndef CUO_BUILTIN_IMAGE_ATTRIBUTES_H
#define CUO_BUILTIN_IMAGE_ATTRIBUTES_H

#include "builtin/image/elf.h"

enum { CUO_SHT_INFO = SHT_LOPROC, CUO_SHT_CALLS = SHT_LOPROC + 1 };

enum { CUO_SIZED_ATTRIBUTE = 4 }; /* the one format that has a body; the others fit in `size` */

enum attribute_kind {
    CUO_EXTERNS = 0x0f,    /* the symbols that a function needs of the driver; a kernel's include its callees' */
    CUO_FRAME_SIZE = 0x11, /* a function's symbol, and the bytes of its stack frame */
    CUO_STACK_SIZE = 0x12, /* a kernel's symbol, and the bytes of stack that it needs */
    CUO_REGISTERS = 0x2f   /* a function's symbol, and its number of registers */
};

struct attribute {
    uint8_t format, kind;
    uint16_t size;
};

/* A position among a section's attributes. It starts zeroed. */
struct attribute_cursor {
    struct attribute attribute;
    size_t body, end; /* offsets in the section */
};

/* Moves to the next attribute. Returns false at the end; the section is well formed if `end` is then its size. */
static inline bool cuo_next_attribute(const struct section *section, struct attribute_cursor *cursor)
{
    struct attribute *attribute = &cursor->attribute;
    if (section->bytes.size - cursor->end < sizeof *attribute)
        return false;
    memcpy(attribute, section->bytes.bytes + cursor->end, sizeof *attribute);
    cursor->body = cursor->end + sizeof *attribute;
    size_t size = attribute->format == CUO_SIZED_ATTRIBUTE ? attribute->size : 0;
    if (section->bytes.size - cursor->body < size)
        return false;
    cursor->end = cursor->body + size;
    return true;
}

static inline uint32_t cuo_word_at(const struct section *section, size_t offset)
{
    uint32_t word;
    memcpy(&word, section->bytes.bytes + offset, sizeof word);
    return word;
}

/* Returns true if the attribute is of `kind`, and holds a symbol and a number. */
static inline bool cuo_is_pair(const struct attribute_cursor *cursor, enum attribute_kind kind)
{
    return cursor->attribute.kind == kind && cursor->end - cursor->body == 2 * sizeof(uint32_t);
}

#endif
