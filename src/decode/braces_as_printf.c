/* Spells a cuout_print site's format in printf's grammar, and hands that to the parser of formats. */
#include "decode/braces_as_printf.h"

#include <stdio.h>

/* Returns the letter of the conversion that prints every value of `type` as `field` does, or zero if there is none. */
static int letter_for(const cuout_brace *field, int sort, char type)
{
    if (field->align_flag || field->alternate || field->width_argument >= 0 || field->precision_argument >= 0 ||
        cuout_is_array(type) || cuout_type_bytes(type) > sizeof(uint64_t))
        return 0;
    if (sort == CUOUT_SORT_REAL)
        return cuout_is_one_of(field->letter, "eEfFgG") ? field->letter : 0;
    if (sort != CUOUT_SORT_INTEGER)
        return 0;
    bool is_decimal = !field->letter || field->letter == 'd';
    if (cuo_is_signed(type)) /* in any other base, printf takes a negative number for unsigned */
        return is_decimal ? 'd' : 0;
    if (field->sign_flag) /* printf gives an unsigned number no sign */
        return 0;
    return is_decimal ? 'u' : cuout_is_one_of(field->letter, "oxX") ? field->letter : 0;
}

static bool add_literal(struct buffer *to, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (!(text[i] == '%' ? cuo_buffer_append_text(to, "%%") : cuo_buffer_append(to, text + i, 1)))
            return false;
    return true;
}

/* Appends a conversion. It needs no length modifier, since the renderer knows the value's type. */
static bool add_conversion(struct buffer *to, const cuout_brace *field, int letter)
{
    char text[48], width[16] = "", precision[16] = "";
    if (field->width > 0)
        snprintf(width, sizeof width, "%s%d", field->zero_flag ? "0" : "", field->width);
    if (field->precision >= 0)
        snprintf(precision, sizeof precision, ".%d", field->precision);
    const char *sign = field->sign_flag == '+' ? "+" : field->sign_flag == ' ' ? " " : "";
    snprintf(text, sizeof text, "%%%s%s%s%c", sign, width, precision, letter);
    return cuo_buffer_append_text(to, text);
}

bool cuo_braces_as_printf(struct format *format, const struct braces *braces, const struct column *values)
{
    const struct brace_step *steps = (const void *)braces->steps.bytes;
    size_t fields = braces->steps.size / sizeof *steps - 1;
    /* More fields could reach the limit on a message's text, which only the renderer of braces applies. */
    if (braces->errors || fields > CUOUT_MAX_ARGUMENTS)
        return true;
    struct column columns[CUOUT_MAX_ARGUMENTS + 1] = {0}; /* in the order of the fields */
    int letters[CUOUT_MAX_ARGUMENTS];
    for (size_t i = 0; i < fields; i++) {
        const struct shape *shape = cuo_argument_shape(&braces->shapes, steps[i].field.argument);
        columns[i] = values[shape->value];
        if (!(letters[i] = letter_for(&steps[i].field, shape->sort, columns[i].type)))
            return true;
    }
    struct buffer spelled = {0};
    const char *text = braces->text.bytes;
    bool fits = true;
    for (size_t i = 0; fits && i <= fields; text += steps[i++].text_size)
        fits = add_literal(&spelled, text, steps[i].text_size) &&
               (i == fields || add_conversion(&spelled, &steps[i].field, letters[i]));
    fits = fits && cuo_buffer_append(&spelled, "", 1) && cuo_format_parse(format, spelled.bytes, columns);
    cuo_buffer_free(&spelled);
    return fits;
}
