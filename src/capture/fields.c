/* Writes and reads tagged fields. */
#include "capture/fields.h"

bool cuo_field_add(struct buffer *to, enum field_tag tag, struct span value)
{
    static const char zeros[CUO_FIELD_ALIGNMENT];
    struct field_header header = {tag, (uint32_t)value.size};
    return cuo_buffer_append(to, &header, sizeof header) && cuo_buffer_append(to, value.bytes, value.size) &&
           cuo_buffer_append(to, zeros, cuo_padded(value.size, CUO_FIELD_ALIGNMENT) - value.size);
}

bool cuo_field_add_number(struct buffer *to, enum field_tag tag, uint64_t number)
{
    return !number || cuo_field_add(to, tag, (struct span){(const char *)&number, sizeof number});
}

bool cuo_field_next(struct span *rest, struct field *field)
{
    struct field_header header = {0};
    while (!header.tag) { /* a tag of zero is padding */
        if (rest->size < sizeof header)
            return false;
        memcpy(&header, rest->bytes, sizeof header);
        size_t size = sizeof header + cuo_padded(header.size, CUO_FIELD_ALIGNMENT);
        if (size > rest->size)
            return false;
        *field = (struct field){header.tag, {rest->bytes + sizeof header, header.size}, 0};
        *rest = (struct span){rest->bytes + size, rest->size - size};
    }
    if (header.size == sizeof field->number)
        memcpy(&field->number, field->value.bytes, sizeof field->number);
    return true;
}
