/* A format, parsed once against its site's argument types into steps that the renderer runs for each message. */
#ifndef CUO_DECODE_FORMAT_H
#define CUO_DECODE_FORMAT_H

#include "ring/frame.h"
#include "util/buffer.h"

#include <cuout/detail/conversion.h>

/* Where a value lies in a row. */
struct column {
    char type;
    uint8_t chunk, offset;
};

/* The common conversions with no flag or width have an action of their own. */
enum action { DO_END, DO_I32, DO_U32, DO_I64, DO_U64, DO_FIXED_F32, DO_FIXED_F64, DO_ANY };

/* Literal text, then one conversion. */
struct step {
    size_t text_size;
    enum action action;
    struct column value, width, precision; /* the last two for stars */
    cuout_conversion conversion;
};

/* Starts zeroed, and is released by cuo_format_free. */
struct format {
    struct buffer steps; /* the last one is DO_END */
    struct buffer text;  /* the steps' literal text in turn, with markers in place, and CUO_SLACK after it */
    size_t bound;        /* the most that one message takes, with slack, apart from its strings' own bytes */
    uint32_t errors;     /* markers in each message */
    __uint128_t texts;   /* a bit for each argument that is under %s; another char pointer is only an address */
};

/*
 * The types that a format asks for, where no compiler has said what was passed. False for too many. `types` is zeroed,
 * and has room for three past the limit.
 */
bool cuo_find_types(const char *format, char (*type_of)(const cuout_conversion *), char *types);

/* The slot of each of `types`, then one of CUOUT_DETAIL_TYPE_END. */
void cuo_find_columns(const char *types, struct column *columns);

/* Replaces what `format` held. `arguments` ends with CUOUT_DETAIL_TYPE_END. False where there is no memory. */
bool cuo_format_parse(struct format *format, const char *text, const struct column *arguments);
void cuo_format_free(struct format *format);

#endif
