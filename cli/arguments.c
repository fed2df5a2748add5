/* Treats scalars and arrays alike. */
#include "arguments.h"

#include "render/field.h"

char number_type(char type)
{
    return (char)(cuout_is_array(type) ? cuo_element_type(type) : type);
}

struct numbers numbers_in(struct row *row, struct column column)
{
    struct numbers numbers = {column.type, {cuo_value_in(row, column), cuout_type_bytes(column.type)}, 1};
    if (cuout_is_array(column.type))
        numbers.count = cuo_string_in(row, column, &numbers.bytes) && numbers.bytes.bytes
                            ? cuo_element_count(column.type, numbers.bytes)
                            : 0;
    return numbers;
}

cuout_chunk number_at(const struct numbers *numbers, size_t index)
{
    cuout_chunk value = {{0}};
    if (cuout_is_array(numbers->column_type))
        return cuo_load_element(numbers->column_type, numbers->bytes, index);
    memcpy(&value, numbers->bytes.bytes, numbers->bytes.size);
    return value;
}

long double real_of(char type, const cuout_chunk *value)
{
    long double widest;
    if (type != CUOUT_DETAIL_TYPE_LONG_DOUBLE)
        return cuo_load_double(type, value);
    memcpy(&widest, value, sizeof widest);
    return widest;
}
