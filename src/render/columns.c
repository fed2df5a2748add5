/*
 * Every message of a site is the same list of pieces: some literal text, and then up to eight characters of its own.
 * The pieces are worked out for all the messages at once, and then copied in fixed sizes, with no branch on a value.
 */
#include "render/columns.h"

#include "render/digits.h"

enum { LEAST_ROWS = 6, MAX_PIECES = 40, PIECE_TEXT = 16 }; /* fewer rows are faster one by one (measured) */

#define TEN_TO_THE_8 100000000u
#define SIGN_BIT (UINT64_C(1) << 63)
#define BITS_OF_2_TO_THE_52 ((UINT64_C(1023) + 52) << 52)

typedef uint64_t numbers[CUO_COLUMN_ROWS];

struct piece {
    char text[PIECE_TEXT];
    size_t text_size;
    numbers words, sizes;
};

struct pieces {
    const struct column_digits *digits;
    size_t rows;
    size_t count; /* of whole pieces; the next one is taking literal text. MAX_PIECES means that there are too many. */
    struct piece at[MAX_PIECES + 1];
};

const struct column_digits *cuo_best_column_digits(void)
{
#ifdef CUO_HAS_COLUMN_DIGITS
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return &cuo_avx512_digits;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &cuo_avx2_digits;
#endif
    return NULL;
}

/* Ends the piece that is taking literal text, and returns it for its words to be filled in. */
static struct piece *end_piece(struct pieces *pieces)
{
    struct piece *piece = &pieces->at[pieces->count];
    pieces->count += pieces->count < MAX_PIECES;
    pieces->at[pieces->count].text_size = 0;
    return piece;
}

static void end_piece_with_no_words(struct pieces *pieces)
{
    memset(end_piece(pieces)->sizes, 0, sizeof(numbers));
}

static void add_text(struct pieces *pieces, const char *text, size_t size)
{
    while (size && pieces->count < MAX_PIECES) {
        struct piece *piece = &pieces->at[pieces->count];
        size_t taken = size < PIECE_TEXT - piece->text_size ? size : PIECE_TEXT - piece->text_size;
        memcpy(piece->text + piece->text_size, text, taken);
        piece->text_size += taken;
        text += taken;
        if (size -= taken)
            end_piece_with_no_words(pieces);
    }
}

/* Adds numbers of at least `least` digits. `any` is their OR. */
/* NOLINTNEXTLINE(misc-no-recursion): each level takes eight digits */
static void add_digits(struct pieces *pieces, numbers values, uint64_t any, unsigned least)
{
    if (any >= TEN_TO_THE_8 || least > 8) {
        numbers higher = {0};
        uint64_t any_higher = 0;
        for (size_t i = 0; i < pieces->rows; i++) {
            any_higher |= higher[i] = values[i] / TEN_TO_THE_8;
            values[i] = values[i] % TEN_TO_THE_8 | (higher[i] ? CUO_ALL_EIGHT_DIGITS : 0);
        }
        if (any_higher || least > 8)
            add_digits(pieces, higher, any_higher, least > 8 ? least - 8 : 0);
    }
    struct piece *piece = end_piece(pieces);
    pieces->digits->spell(values, pieces->rows, least < 8 ? least : 8, piece->words, piece->sizes);
}

/* Adds the signs of values whose top bit is their sign, and leaves their magnitudes. Returns the OR of those.
 */
static uint64_t add_signs(struct pieces *pieces, numbers values, bool is_real)
{
    struct piece *piece = end_piece(pieces);
    uint64_t any = 0;
    for (size_t i = 0; i < CUO_COLUMN_ROWS; i++) {
        uint64_t negative = values[i] >> 63;
        piece->words[i] = '-';
        piece->sizes[i] = negative;
        any |= values[i] = is_real ? values[i] & ~SIGN_BIT : (values[i] ^ -negative) + negative;
    }
    return any;
}

/* Reads each value once, as a 64-bit integer or a double's bits. Returns their OR. */
static uint64_t load_column(enum action action, const char *at, size_t row_bytes, size_t rows, numbers values)
{
    uint64_t any = 0;
#define LOAD_EACH(Narrow, Wide)                          \
    for (size_t i = 0; i < rows; i++, at += row_bytes) { \
        Narrow narrow;                                   \
        uint64_t bits;                                   \
        memcpy(&narrow, at, sizeof narrow);              \
        memcpy(&bits, &(Wide){narrow}, sizeof bits);     \
        any |= values[i] = bits;                         \
    }
    if (action == DO_I32)
        LOAD_EACH(int32_t, int64_t)
    else if (action == DO_U32)
        LOAD_EACH(uint32_t, uint64_t)
    else if (action == DO_FIXED_F32)
        LOAD_EACH(float, double)
    else
        LOAD_EACH(uint64_t, uint64_t)
#undef LOAD_EACH
    if (rows < CUO_COLUMN_ROWS)
        memset(values + rows, 0, (CUO_COLUMN_ROWS - rows) * sizeof *values);
    return any;
}

static uint64_t any_of(const numbers values)
{
    uint64_t any = 0;
    for (size_t i = 0; i < CUO_COLUMN_ROWS; i++)
        any |= values[i];
    return any;
}

/* Returns false if a magnitude is too large, infinite or NaN. */
static bool add_reals(struct pieces *pieces, numbers values, int places)
{
    numbers fractions;
    uint64_t too_large = 0;
    for (size_t i = 0; i < CUO_COLUMN_ROWS; i++)
        too_large |= BITS_OF_2_TO_THE_52 - 1 - values[i];
    if (too_large & SIGN_BIT)
        return false;
    pieces->digits->round(values, pieces->rows, places, fractions);
    add_digits(pieces, values, any_of(values), 1);
    add_text(pieces, ".", 1);
    add_digits(pieces, fractions, 0, (unsigned)places);
    return true;
}

static int places_of(const struct step *step)
{
    return step->conversion.precision < 0 ? 6 : step->conversion.precision;
}

static bool is_real(const struct step *step)
{
    return step->action == DO_FIXED_F32 || step->action == DO_FIXED_F64;
}

static bool suits_columns(const struct site *site)
{
    if (site->wire.flags & ~(uint32_t)(CUOUT_DETAIL_SITE_LINE | CUOUT_DETAIL_SITE_BRACES) ||
        !cuo_has_printf_steps(site) || site->format.errors)
        return false;
    for (const struct step *step = (const void *)site->format.steps.bytes; step->action != DO_END; step++)
        if (step->action >= DO_STRING ||
            (is_real(step) && (!places_of(step) || places_of(step) > CUO_MAX_COLUMN_PLACES)))
            return false;
    return true;
}

static bool add_message(struct pieces *pieces, const struct row *first, size_t row_bytes)
{
    const struct site *site = first->group->site;
    const char *text = site->format.text.bytes;
    const struct step *step = (const void *)site->format.steps.bytes;
    for (; add_text(pieces, text, step->text_size), text += step->text_size, step->action != DO_END; step++) {
        numbers values;
        uint64_t any = load_column(step->action, cuo_value_in(first, step->value), row_bytes, pieces->rows, values);
        if (any & SIGN_BIT && step->action != DO_U64)
            any = add_signs(pieces, values, is_real(step));
        if (!is_real(step))
            add_digits(pieces, values, any, 1);
        else if (!add_reals(pieces, values, places_of(step)))
            return false;
    }
    if (site->wire.flags & CUOUT_DETAIL_SITE_LINE && !(step->text_size && text[-1] == '\n'))
        add_text(pieces, "\n", 1);
    return true;
}

static void copy_rows(const struct pieces *pieces, struct rendered_buffer *rendered)
{
    char *start = rendered->text.bytes, *out = start + rendered->text.size;
    uint32_t *ends = (void *)(rendered->ends.bytes + rendered->ends.size);
    const struct piece *last = &pieces->at[pieces->count];
    size_t rows = pieces->rows;
    for (size_t row = 0; row < rows; row++) {
        for (const struct piece *piece = pieces->at; piece < last; piece++) {
            size_t text_size = piece->text_size, size = piece->sizes[row];
            memcpy(out, piece->text, PIECE_TEXT);
            memcpy(out + text_size, &piece->words[row], sizeof *piece->words);
            out += text_size + size;
        }
        memcpy(out, last->text, PIECE_TEXT);
        out += last->text_size;
        ends[row] = (uint32_t)(out - start);
    }
    rendered->text.size = (size_t)(out - start);
    rendered->ends.size += rows * sizeof *ends;
}

bool cuo_render_columns(const struct column_digits *digits, const struct row *first, size_t row_bytes, size_t count,
                        struct rendered_buffer *rendered)
{
    if (count < LEAST_ROWS || count > CUO_COLUMN_ROWS || !digits || !suits_columns(first->group->site))
        return false;
    struct pieces pieces;
    pieces.digits = digits;
    pieces.rows = count;
    pieces.count = pieces.at->text_size = 0;
    if (!add_message(&pieces, first, row_bytes))
        return false;
    add_text(&pieces, "", rendered->separate);
    size_t room = count * (pieces.count + 1) * (PIECE_TEXT + sizeof(uint64_t));
    if (pieces.count == MAX_PIECES || rendered->text.size + room > UINT32_MAX ||
        !cuo_buffer_reserve(&rendered->text, room) || !cuo_buffer_reserve(&rendered->ends, count * sizeof(uint32_t)))
        return false;
    copy_rows(&pieces, rendered);
    return true;
}
