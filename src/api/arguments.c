/* The public call that reads a message's arguments. It needs nothing of the running library. */
#include "config/struct_size.h"
#include "decode/values.h"
#include "render/field.h"
#include "util/error.h"

static void read_scalar(cuout_argument_info *argument, char letter)
{
    if (cuo_is_real(letter)) {
        argument->as_double = cuo_load_double(letter, argument->bytes);
        return;
    }
    cuo_u128 bits = cuo_load_integer(letter, argument->bytes);
    argument->as_integer = (long long)bits;
    argument->as_double = cuo_is_signed(letter) ? (double)(__int128_t)bits : (double)bits;
}

int cuout_get_argument(const cuout_message *message, size_t index, cuout_argument_info *argument)
{
    if (!message || !argument)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s is NULL", message ? "place for the argument" : "message");
    size_t size = argument->struct_size;
    int status = cuo_check_size(size, CUO_SIZE_THROUGH(cuout_argument_info, as_double), "cuout_argument_info",
                                "CUOUT_ARGUMENT_INFO_INIT");
    if (status)
        return status;
    size_t count = message->struct_size < CUO_SIZE_THROUGH(cuout_message, detail) ? 0 : message->argument_count;
    if (index >= count)
        return cuo_fail(CUOUT_ERR_INVALID, "the index is %zu, and the message has %zu argument%s", index, count,
                        count == 1 ? "" : "s");

    const struct site *site = message->detail[0];
    const char *values = message->detail[1];
    struct column column = cuo_arguments_of(site)[index];
    __uint128_t texts = 0;
    if (column.type == CUOUT_DETAIL_TYPE_STRING && !cuo_find_texts(site, message->format, &texts))
        return cuo_out_of_memory();
    const struct argument_type *type = cuo_argument_type(column.type, texts >> index & 1);
    cuout_argument_info own = {.struct_size = size,
                               .name = cuo_value_name(site, index),
                               .type = type->dtype,
                               .is_array = cuout_is_array(column.type),
                               .bytes = cuo_kept_value(values, column),
                               .size = type->bytes};
    if (own.is_array || own.type == CUOUT_STRING) {
        struct span string = cuo_kept_string(values, column);
        own.bytes = string.bytes;
        own.size = string.size;
    } else {
        read_scalar(&own, type->letter);
    }
    own.count = own.size / type->bytes;
    memcpy(memset(argument, 0, size), &own, size < sizeof own ? size : sizeof own);
    return CUOUT_OK;
}
