/* Runs the steps of a cuout_print site over one message. A field applies to each value in its argument. */
#include "render/braces.h"

#include "render/brace_field.h"
#include "render/composite.h"
#include "render/field.h"

/* As in NumPy, a matrix with more elements than MOST_SHOWN has only EDGE rows and columns on each side. */
enum { MOST_SHOWN = 1000, EDGE = 3 };

/* A field whose width and precision are known. */
struct use {
    cuout_brace field;
    int suited;     /* the sorts that all of it suits */
    bool is_nested; /* strings and characters then have quotes */
    size_t start;   /* of the message's text */
};

static bool put(struct composer *composer, const char *text)
{
    return cuo_buffer_append_text(composer->to, text);
}

static bool is_full(const struct composer *composer)
{
    return composer->to->size > composer->limit;
}

static bool put_enum(struct composer *composer, const struct shape *shape, const cuout_brace *field, char type,
                     const void *value)
{
    struct span name = cuo_enumerator_name(composer->shapes, shape, (uint64_t)cuo_load_integer(type, value));
    size_t start = composer->to->size;
    if (name.bytes)
        return cuo_brace_text(composer->to, field, name, 0);
    return cuo_buffer_append(composer->to, shape->name.bytes, shape->name.size) && put(composer, "(") &&
           cuo_brace_number(composer->to, &(cuout_brace){0}, type, value) && put(composer, ")") &&
           cuo_brace_pad(composer->to, start, field, '<');
}

/* Returns what is left of a field for a value of a sort that it does not suit: its layout, and what applies of the
 * rest. */
static cuout_brace adapt(cuout_brace field, int sort)
{
    if (!(cuout_sorts_of_letter(field.letter) & sort))
        field.letter = field.alternate = 0;
    field.precision = -1;
    if (!(cuout_suited_sorts(&field) & sort))
        field.sign_flag = field.alternate = field.zero_flag = 0;
    return field;
}

/* Prints a value that is no array, or one element. `value` is not used for a string. */
static bool put_value(struct composer *composer, const struct shape *shape, const struct use *use, char type,
                      const void *value)
{
    const cuout_brace *field = &use->field;
    cuout_brace adapted;
    if (!(use->suited & shape->sort)) {
        adapted = adapt(*field, shape->sort);
        field = &adapted;
    }
    bool is_word = !field->letter || cuout_is_one_of(field->letter, "cs?");
    bool is_quoted = field->letter == '?' || (use->is_nested && !field->letter);
    switch (shape->sort) {
    case CUOUT_SORT_STRING: {
        struct span text = cuo_bytes_of(composer, shape);
        return text.bytes ? cuo_brace_text(composer->to, field, text, is_quoted ? '"' : 0)
                          : cuo_brace_text(composer->to, field, (struct span){"(null)", 6}, 0);
    }
    case CUOUT_SORT_CHAR: {
        uint32_t code = (unsigned char)cuo_load_integer(type, value);
        return is_word
                   ? cuo_brace_text(composer->to, field, (struct span){&(char){(char)code}, 1}, is_quoted ? '\'' : 0)
                   : cuo_brace_number(composer->to, field, CUOUT_DETAIL_TYPE_U32, &code);
    }
    case CUOUT_SORT_BOOL:
        if (is_word)
            return cuo_brace_text(composer->to, field,
                                  cuo_load_integer(type, value) ? (struct span){"true", 4} : (struct span){"false", 5},
                                  0);
        break;
    case CUOUT_SORT_ENUM:
        if (is_word)
            return put_enum(composer, shape, field, type, value);
        break;
    default:
        break;
    }
    return cuo_brace_number(composer->to, field, type, value);
}

static bool put_element(struct composer *composer, const struct shape *shape, const struct use *use,
                        const struct grid *grid, size_t index)
{
    cuout_chunk element = cuo_load_element(grid->type, grid->bytes, index);
    return put_value(composer, shape, use, cuo_element_type(grid->type), &element);
}

/* Returns the index after `index` among `count` rows or columns, which is further on if the middle is cut. */
static size_t next_shown(size_t index, size_t count, bool is_cut)
{
    return is_cut && index + 1 == EDGE && count > 2 * (size_t)EDGE ? count - EDGE : index + 1;
}

static bool put_row(struct composer *composer, const struct shape *shape, const struct use *use,
                    const struct grid *grid, size_t row, bool is_cut)
{
    bool fits = put(composer, "[");
    for (size_t i = 0, next; fits && i < grid->columns && !is_full(composer); i = next) {
        next = next_shown(i, grid->columns, is_cut);
        fits = put_element(composer, shape, use, grid, row * grid->columns + i) &&
               put(composer, next == grid->columns ? ""
                             : next == i + 1       ? ", "
                                                   : ", ..., ");
    }
    return fits && put(composer, "]");
}

/* Widens a field to the widest element that is shown, and aligns it to the right unless it has an alignment. */
static bool fit_to_elements(struct composer *composer, const struct shape *shape, struct use *use,
                            const struct grid *grid, bool is_cut)
{
    struct buffer *to = composer->to;
    size_t start = to->size, widest = 0;
    for (size_t row = 0; row < grid->rows; row = next_shown(row, grid->rows, is_cut)) {
        for (size_t i = 0; i < grid->columns; i = next_shown(i, grid->columns, is_cut)) {
            if (!put_element(composer, shape, use, grid, row * grid->columns + i))
                return false;
            size_t columns = cuo_columns_of((struct span){to->bytes + start, to->size - start});
            widest = columns > widest ? columns : widest;
            to->size = start;
        }
    }
    use->field.width = (int)widest;
    if (!use->field.align_flag && !use->field.zero_flag)
        use->field.align_flag = '>';
    return true;
}

/* A matrix of several rows starts on a line of its own, so that its columns line up. */
static bool put_matrix(struct composer *composer, const struct shape *shape, struct use use, const struct grid *grid)
{
    const struct buffer *to = composer->to;
    bool is_cut = grid->rows * grid->columns > MOST_SHOWN;
    bool needs_line = grid->rows > 1 && to->size > use.start && to->bytes[to->size - 1] != '\n';
    bool fits = put(composer, needs_line ? "\n[" : "[") && fit_to_elements(composer, shape, &use, grid, is_cut);
    for (size_t row = 0, next; fits && row < grid->rows && !is_full(composer); row = next) {
        next = next_shown(row, grid->rows, is_cut);
        fits = put_row(composer, shape, &use, grid, row, is_cut) && put(composer, next == grid->rows ? ""
                                                                                  : next == row + 1  ? ",\n "
                                                                                                     : ",\n ...,\n ");
    }
    return fits && put(composer, "]");
}

static bool put_array(struct composer *composer, const struct shape *shape, struct use use)
{
    struct grid grid = cuo_grid_of(composer, shape);
    use.is_nested = true;
    return !grid.bytes.bytes  ? put(composer, "(null)")
           : shape->is_matrix ? put_matrix(composer, shape, use, &grid)
                              : put_row(composer, shape, &use, &grid, 0, false);
}

static bool put_scalar(struct composer *composer, const struct shape *shape, const struct use *use)
{
    struct column column = composer->columns[shape->value];
    return put_value(composer, shape, use, column.type, cuo_value_in(composer->row, column));
}

static bool put_complex(struct composer *composer, const struct shape *shape, struct use use)
{
    if (!put(composer, "(") || !put_scalar(composer, shape + 1, &use))
        return false;
    use.field.sign_flag = '+';
    return put_scalar(composer, shape + 2, &use) && put(composer, "i)");
}

/* NOLINTNEXTLINE(misc-no-recursion): CUOUT_MAX_DEPTH bounds it */
static bool put_shape(struct composer *composer, const struct shape *shape, const struct use *use)
{
    if (shape->sort)
        return cuout_is_array(composer->columns[shape->value].type) ? put_array(composer, shape, *use)
                                                                    : put_scalar(composer, shape, use);
    if (shape->letter == CUOUT_SHAPE_COMPLEX)
        return put_complex(composer, shape, *use);
    const char *brackets = shape->letter == CUOUT_SHAPE_STRUCT  ? "{}"
                           : shape->letter == CUOUT_SHAPE_TUPLE ? "()"
                                                                : "[]";
    struct buffer *to = composer->to;
    struct use nested = *use;
    nested.is_nested = true;
    if (!cuo_buffer_append(to, shape->name.bytes, shape->name.size) || !cuo_buffer_append(to, brackets, 1))
        return false;
    CUO_EACH_PART (part, shape)
        if (!is_full(composer) && !(put(composer, part > shape + 1 ? ", " : "") &&
                                    cuo_buffer_append(to, part->member.bytes, part->member.size) &&
                                    put(composer, part->member.size ? ": " : "") && put_shape(composer, part, &nested)))
            return false;
    return cuo_buffer_append(to, brackets + 1, 1);
}

/* Takes a width or a precision from an argument, if there is one. Returns false if that is negative or over `most`. */
static bool take_amount(struct composer *composer, int argument, int most, int *amount)
{
    if (argument < 0)
        return true;
    struct column column = composer->columns[cuo_argument_shape(composer->shapes, argument)->value];
    cuo_u128 given = cuo_load_integer(column.type, cuo_value_in(composer->row, column));
    bool is_sound = given <= (cuo_u128)most;
    *amount = is_sound ? (int)given : -1;
    return is_sound;
}

/* No site checks a width that an argument gives. One that is out of range gets a marker, and is then left out. */
static bool put_field(struct composer *composer, const struct brace_step *step, size_t start)
{
    const struct shapes *shapes = composer->shapes;
    struct use use = {step->field, step->suited, shapes->is_dbg, start};
    cuout_brace *field = &use.field;
    int most = shapes->arguments[field->argument].sorts & use.suited & CUOUT_SORT_REAL ? CUOUT_MAX_WIDTH : INT32_MAX;
    bool has_width = take_amount(composer, field->width_argument, CUOUT_MAX_WIDTH, &field->width);
    bool has_precision = take_amount(composer, field->precision_argument, most, &field->precision);
    if (!has_width || !has_precision) {
        composer->rendered->format_errors++;
        if (!put(composer, has_width ? "[precision is not 0 to 4096]" : "[width is not 0 to 4096]"))
            return false;
    }
    return put_shape(composer, cuo_argument_shape(shapes, field->argument), &use);
}

bool cuo_put_braces(struct row *row, struct rendered_buffer *rendered)
{
    const struct braces *braces = row->group->site->braces;
    struct span strings[CUOUT_MAX_ARGUMENTS];
    struct composer composer = cuo_composer(row, rendered, &rendered->text, strings);
    size_t start = rendered->text.size;
    const char *text = braces->text.bytes;
    composer.limit += braces->text.size;
    rendered->format_errors += braces->errors;
    for (const struct brace_step *step = (const void *)braces->steps.bytes;; text += step++->text_size) {
        if (!cuo_buffer_append(composer.to, text, step->text_size))
            return false;
        if (step->field.argument < 0)
            return true;
        if (!put_field(&composer, step, start))
            return false;
        if (is_full(&composer)) {
            rendered->format_errors++;
            return put(&composer, "[too long]\n");
        }
    }
}
