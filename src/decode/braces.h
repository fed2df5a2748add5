/* Turns the format and the description of a cuout_print site into steps for the renderer. */
#ifndef CUO_DECODE_BRACES_H
#define CUO_DECODE_BRACES_H

#include "decode/value_names.h"

/* Literal text, then one field. */
struct brace_step {
    size_t text_size;
    cuout_brace field; /* the last step has none, and its `argument` is -1 */
    int suited;        /* cuout_suited_sorts of the field */
};

struct braces {
    struct shapes shapes;
    struct value_names names;
    struct buffer steps;
    struct buffer text; /* the literal text of each step in turn, with error markers in place */
    uint32_t errors;    /* error markers in each message */
};

/*
 * Parses a site, whose strings must outlast the result. What cannot be printed as asked becomes a marker in the literal
 * text. Returns NULL if there is no memory.
 */
struct braces *cuo_braces_parse(const cuout_detail_site *site);
/* Returns the memory that `braces` takes. This and cuo_braces_free accept NULL. */
size_t cuo_braces_bytes(const struct braces *braces);
void cuo_braces_free(struct braces *braces);

#endif
