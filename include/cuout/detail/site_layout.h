/* What is fixed about a call site. This is the part of the wire (wire.h) that a plain C program embeds. */
#ifndef CUOUT_DETAIL_SITE_LAYOUT_H
#define CUOUT_DETAIL_SITE_LAYOUT_H

#include "../types.h"
#include "language.h"

/* The most values in a row: a file, a line and a format can come before the arguments. */
enum { CUOUT_DETAIL_MAX_VALUES = CUOUT_MAX_ARGUMENTS + 3 };

/* A site's argument types are a string of these letters. A capital letter is an array of the small letter's type. */
enum cuout_detail_type {
    CUOUT_DETAIL_TYPE_END = 0,
    CUOUT_DETAIL_TYPE_I8 = 'a', /* the 8-bit and 16-bit integers occur only in arrays */
    CUOUT_DETAIL_TYPE_U8 = 'c',
    CUOUT_DETAIL_TYPE_I16 = 'g',
    CUOUT_DETAIL_TYPE_U16 = 'k',
    CUOUT_DETAIL_TYPE_I32 = 'i',
    CUOUT_DETAIL_TYPE_U32 = 'u',
    CUOUT_DETAIL_TYPE_I64 = 'l',
    CUOUT_DETAIL_TYPE_U64 = 'm',
    CUOUT_DETAIL_TYPE_I128 = 'n',
    CUOUT_DETAIL_TYPE_U128 = 'o',
    CUOUT_DETAIL_TYPE_E4M3 = 'x',
    CUOUT_DETAIL_TYPE_E5M2 = 'y',
    CUOUT_DETAIL_TYPE_F16 = 'h',
    CUOUT_DETAIL_TYPE_BF16 = 'b',
    CUOUT_DETAIL_TYPE_F32 = 'f',
    CUOUT_DETAIL_TYPE_F64 = 'd',
    CUOUT_DETAIL_TYPE_LONG_DOUBLE = 'e', /* in the host's own representation */
    CUOUT_DETAIL_TYPE_POINTER = 'p',
    CUOUT_DETAIL_TYPE_STRING = 's'
};

enum cuout_detail_site_flag {
    CUOUT_DETAIL_SITE_LOCATED = 1,    /* the first two values are a file and a line */
    CUOUT_DETAIL_SITE_RUN_FORMAT = 2, /* the format is not a literal, and is the value before the arguments */
    CUOUT_DETAIL_SITE_ASSERT = 4,
    CUOUT_DETAIL_SITE_CHECK = 8,
    CUOUT_DETAIL_SITE_LINE = 16, /* the text ends in a newline, which is added if need be */
    CUOUT_DETAIL_SITE_ONCE = 32,
    CUOUT_DETAIL_SITE_RECORD = 64,        /* the site sends records, and has no format and no values */
    CUOUT_DETAIL_SITE_BRACES = 128,       /* the format has std::format's grammar */
    CUOUT_DETAIL_SITE_TENSOR = 256,       /* the library's own site, whose message sums up a dumped tensor */
    CUOUT_DETAIL_SITE_TENSOR_PIECE = 512, /* the library's own site, which sends a dumped tensor's elements */
    CUOUT_DETAIL_SITE_FAILURE = CUOUT_DETAIL_SITE_ASSERT | CUOUT_DETAIL_SITE_CHECK,
    CUOUT_DETAIL_SITE_FLAGS = 2 * CUOUT_DETAIL_SITE_TENSOR_PIECE - 1 /* every flag that this release knows */
};

typedef struct cuout_detail_site {
    CUOUT_DETAIL_ALIGN(16)
    unsigned long long state;        /* ring id << 32 | site id << 1 | whether the definition is published */
    unsigned long long once_ring_id; /* under CUOUT_DETAIL_SITE_ONCE: the ring that has had the site's message */
    const char *format;              /* NULL under CUOUT_DETAIL_SITE_RUN_FORMAT */
    const char *file;
    const char *expression; /* the condition of an assert or a check */
    int line;
    unsigned flags;
    char types[CUOUT_DETAIL_MAX_VALUES + 2]; /* one spare, so that plain C can show an argument too many */
} cuout_detail_site;

#endif
