/* Packs a C function's variable arguments into a row: by the types that the macro noted, or else by the format. */
#include "api/host_send.h"

#include "decode/format.h"

#include <cuout/detail/builtin.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

union value {
    unsigned narrow;
    unsigned long long wide;
    struct cuout_detail_halves widest;
    double real;
    long double long_real;
    cuout_chunk string;
};

/* Takes the next argument, and changes `*type` to the type that it travels as. */
static union value take(char *type, va_list *arguments)
{
    union value value;
    memset(&value, 0, sizeof value);
    if (*type == CUOUT_DETAIL_TYPE_F64) {
        value.real = va_arg(*arguments, double);
    } else if (*type == CUOUT_DETAIL_TYPE_LONG_DOUBLE) {
        value.long_real = va_arg(*arguments, long double);
    } else if (*type == CUOUT_DETAIL_TYPE_POINTER || *type == CUOUT_DETAIL_TYPE_STRING ||
               *type == CUOUT_DETAIL_WIDE_STRING) {
        const void *address = va_arg(*arguments, const void *);
        value.string = cuout_string_chunk(address, *type == CUOUT_DETAIL_WIDE_STRING ? sizeof(wchar_t) : 1);
        /* C's NULL is a void pointer, and as good as any under %s. */
        if (*type != CUOUT_DETAIL_TYPE_POINTER || !address)
            *type = CUOUT_DETAIL_TYPE_STRING;
    } else if (*type == CUOUT_DETAIL_ARRAY) {
        const struct cuout_detail_array *array = va_arg(*arguments, const struct cuout_detail_array *);
        value.string = cuout_array_chunk((const void *)array->elements, array->count, array->element_bytes);
        *type = cuout_array_of(array->element_type);
    } else if (cuout_type_bytes(*type) == sizeof value.widest) {
        value.widest = va_arg(*arguments, struct cuout_detail_halves);
    } else if (cuout_type_bytes(*type) == sizeof value.wide) {
        value.wide = va_arg(*arguments, unsigned long long);
    } else {
        value.narrow = va_arg(*arguments, unsigned);
    }
    return value;
}

void cuo_take_scalar(void *to, char type, va_list *arguments)
{
    size_t size = cuout_type_bytes(type); /* before `take` makes a string of a null pointer */
    union value value = take(&type, arguments);
    memcpy(to, &value, size);
}

/* Returns false for a site from later headers whose arguments cannot be found. It is sent with zeros. */
static bool can_take_all(const cuout_detail_site *site)
{
    for (const char *type = site->types; *type; type++)
        if (!cuo_is_scalar(*type) && *type != CUOUT_DETAIL_WIDE_STRING && *type != CUOUT_DETAIL_ARRAY)
            return false;
    return site->flags <= CUOUT_DETAIL_SITE_FLAGS;
}

/* `call` has no site yet. `site` has the types of the arguments alone. */
static int send(struct call call, cuout_detail_site site, const char *format, va_list *arguments)
{
    union value values[CUOUT_DETAIL_MAX_VALUES];
    cuout_chunk row[CUOUT_DETAIL_MAX_VALUES];
    const char *unknown = strchr(site.types, CUOUT_DETAIL_UNKNOWN);
    int refusal = site.types[CUOUT_MAX_ARGUMENTS] ? CUOUT_ERR_LIMIT : unknown ? CUOUT_ERR_INVALID : CUOUT_OK;
    size_t culprit = refusal == CUOUT_ERR_INVALID ? (size_t)(unknown - site.types) + 1 : strlen(site.types);
    size_t count = 0;
    if (refusal)
        memset(site.types, 0, sizeof site.types);
    if (site.flags & CUOUT_DETAIL_SITE_RUN_FORMAT) {
        memmove(site.types + 1, site.types, CUOUT_MAX_ARGUMENTS);
        site.types[0] = CUOUT_DETAIL_TYPE_STRING;
        values[count++].string = cuout_string_chunk(format, 1);
    } else {
        site.format = format;
    }
    for (bool readable = can_take_all(&site); readable && site.types[count]; count++)
        values[count] = take(&site.types[count], arguments);

    cuout_layout layout = cuout_lay_out(site.types);
    cuout_place place = cuout_first_place(layout.strings);
    memset(row, 0, layout.chunks * sizeof *row);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)row + cuout_next_place(&place, site.types[i]), &values[i], cuout_type_bytes(site.types[i]));
    if (refusal)
        cuout_note_cause(row, refusal == CUOUT_ERR_LIMIT ? CUOUT_CAUSE_ARGUMENTS : CUOUT_CAUSE_TYPE, (int)culprit);
    call.site = &site;
    return cuo_host_send(&call, row, refusal);
}

int cuout_detail_print(cuout_handle handle, int level, const cuout_detail_site *site, const char *function,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int status = send((struct call){handle, level, .function = function}, *site, format, &arguments);
    va_end(arguments);
    return status;
}

int cuout_detail_print_tapped(cuout_handle handle, int level, const cuout_detail_site *site, const char *function,
                              const cuout_detail_place *place, const char *format, ...)
{
    struct call call = {handle, level, .function = function, .is_tapped = true, .place = place};
    va_list arguments;
    va_start(arguments, format);
    int status = send(call, *site, format, &arguments);
    va_end(arguments);
    return status;
}

/* Returns the type that a conversion takes from host code. It is what CUDA's printf takes, but for three lengths. */
static char type_for(const cuout_conversion *c)
{
    cuout_conversion as_on_device = *c;
    if (c->family == CUOUT_FAMILY_REAL && c->length == 'L')
        return CUOUT_DETAIL_TYPE_LONG_DOUBLE;
    if (c->family == CUOUT_FAMILY_STRING && c->length == 'l')
        return CUOUT_DETAIL_WIDE_STRING;
    if (c->length == 'l' && sizeof(long) == sizeof(int))
        as_on_device.length = 0;
    return cuout_builtin_type(&as_on_device);
}

/* `long_double` is the type as which the caller's compiler passes one. */
static int send_by_format(cuout_handle handle, int level, cuout_detail_site site, char long_double, const char *format,
                          va_list arguments)
{
    cuo_find_types(format ? format : "", type_for, site.types); /* too many are refused in sending */
    for (char *type = site.types; *type; type++)
        if (*type == CUOUT_DETAIL_TYPE_LONG_DOUBLE)
            *type = long_double;
    va_list copy;
    va_copy(copy, arguments);
    int status = send((struct call){handle, .level = level}, site, format, &copy);
    va_end(copy);
    return status;
}

int cuout_vfprintf_at(cuout_handle handle, const char *file, int line, const char *format, va_list arguments)
{
    cuout_detail_site site = {.file = file, .line = line, .flags = CUOUT_DETAIL_SITE_RUN_FORMAT};
    return send_by_format(handle, CUOUT_INFO, site, CUOUT_DETAIL_TYPE_LONG_DOUBLE, format, arguments);
}

int cuout_vflog_at(cuout_handle handle, const char *file, int line, int level, const char *format, va_list arguments)
{
    cuout_detail_site site = {
        .file = file, .line = line, .flags = CUOUT_DETAIL_SITE_RUN_FORMAT | CUOUT_DETAIL_SITE_LINE};
    return send_by_format(handle, level, site, CUOUT_DETAIL_TYPE_LONG_DOUBLE, format, arguments);
}

#ifdef _WIN32
int cuout_detail_vfprintf_at_msvc(cuout_handle handle, const char *file, int line, const char *format,
                                  va_list arguments)
{
    cuout_detail_site site = {.file = file, .line = line, .flags = CUOUT_DETAIL_SITE_RUN_FORMAT};
    return send_by_format(handle, CUOUT_INFO, site, CUOUT_DETAIL_TYPE_F64, format, arguments);
}

int cuout_detail_vflog_at_msvc(cuout_handle handle, const char *file, int line, int level, const char *format,
                               va_list arguments)
{
    cuout_detail_site site = {
        .file = file, .line = line, .flags = CUOUT_DETAIL_SITE_RUN_FORMAT | CUOUT_DETAIL_SITE_LINE};
    return send_by_format(handle, level, site, CUOUT_DETAIL_TYPE_F64, format, arguments);
}
#endif
