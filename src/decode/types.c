/* The elements of an array argument, which travel packed. */
#include "decode/types.h"

static const struct element {
    char type, widened;
    uint8_t bytes;
    bool extends_sign;
} elements[] = {{CUOUT_DETAIL_TYPE_F32, CUOUT_DETAIL_TYPE_F32, 4, false},
                {CUOUT_DETAIL_TYPE_I32, CUOUT_DETAIL_TYPE_I32, 4, false},
                {CUOUT_DETAIL_TYPE_U32, CUOUT_DETAIL_TYPE_U32, 4, false},
                {CUOUT_DETAIL_TYPE_F64, CUOUT_DETAIL_TYPE_F64, 8, false},
                {CUOUT_DETAIL_TYPE_I64, CUOUT_DETAIL_TYPE_I64, 8, false},
                {CUOUT_DETAIL_TYPE_U64, CUOUT_DETAIL_TYPE_U64, 8, false},
                {CUOUT_DETAIL_TYPE_I8, CUOUT_DETAIL_TYPE_I32, 1, true},
                {CUOUT_DETAIL_TYPE_U8, CUOUT_DETAIL_TYPE_I32, 1, false},
                {CUOUT_DETAIL_TYPE_I16, CUOUT_DETAIL_TYPE_I32, 2, true},
                {CUOUT_DETAIL_TYPE_U16, CUOUT_DETAIL_TYPE_I32, 2, false},
                {CUOUT_DETAIL_TYPE_F16, CUOUT_DETAIL_TYPE_F16, 2, false},
                {CUOUT_DETAIL_TYPE_BF16, CUOUT_DETAIL_TYPE_BF16, 2, false},
                {CUOUT_DETAIL_TYPE_E4M3, CUOUT_DETAIL_TYPE_E4M3, 1, false},
                {CUOUT_DETAIL_TYPE_E5M2, CUOUT_DETAIL_TYPE_E5M2, 1, false},
                {CUOUT_DETAIL_TYPE_I128, CUOUT_DETAIL_TYPE_I128, 16, false},
                {CUOUT_DETAIL_TYPE_U128, CUOUT_DETAIL_TYPE_U128, 16, false},
                {CUOUT_DETAIL_TYPE_POINTER, CUOUT_DETAIL_TYPE_POINTER, 8, false},
                {CUOUT_DETAIL_TYPE_END, CUOUT_DETAIL_TYPE_END, 1, false}};

static const struct element *element_of(char array)
{
    const struct element *element = elements;
    while (element->type && cuout_array_of(element->type) != array)
        element++;
    return element;
}

char cuo_element_type(char array)
{
    return element_of(array)->widened;
}

size_t cuo_element_count(char array, struct span bytes)
{
    return bytes.size / element_of(array)->bytes;
}

cuout_chunk cuo_load_element(char array, struct span bytes, size_t index)
{
    const struct element *element = element_of(array);
    cuout_chunk value = {{0}};
    memcpy(&value, bytes.bytes + index * element->bytes, element->bytes);
    if (element->extends_sign && value.word[0] >> (8 * element->bytes - 1))
        value.word[0] |= ~0u << 8 * element->bytes;
    return value;
}
