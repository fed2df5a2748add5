/* The host's copy of each call site. One is kept however many rings define it, until the process ends. */
#ifndef CUO_DECODE_SITE_H
#define CUO_DECODE_SITE_H

#include "decode/format.h"

/* Host code prints through two rings: one for the program's threads, and one for callbacks. */
enum { CUO_PROGRAM_RING, CUO_CALLBACK_RING, CUO_HOST_RINGS };

enum { CUO_SITE_CHILDREN = 4 };

struct site {
    cuout_detail_site wire; /* its strings are never NULL, and belong to this site */
    const char *function;
    cuout_layout layout;
    uint8_t argument_count; /* the values after cuout_leading_values */
    struct format format;   /* empty if the format travels with each message */
    struct column columns[CUOUT_DETAIL_MAX_VALUES + 1];
    struct braces *braces;          /* NULL unless the format has std::format's grammar: see cuo_has_printf_steps */
    const char *const *value_names; /* NULL if no value has a name: see cuo_value_name */
    cuout_detail_site for_host[CUO_HOST_RINGS]; /* what a call from host code hands to the producer, for each ring */
    /*
     * The site that counts for this one in a limit and in the once form: the same call with a string for each pointer.
     * C sends a NULL pointer as a string, so one call can be several sites.
     */
    struct site *family;
    uint64_t hash;
    struct site *children[CUO_SITE_CHILDREN]; /* atomic: see site.c */
    char strings[];
};

/* Returns the columns of a site's arguments, which come after any file, line and format. */
static inline const struct column *cuo_arguments_of(const struct site *site)
{
    return site->columns + cuout_leading_values(site->wire.flags);
}

/*
 * Returns true if a site's `format` has steps that give its text. For a cuout_print site that printf's grammar cannot
 * express, `format` has only its `texts`.
 */
static inline bool cuo_has_printf_steps(const struct site *site)
{
    return site->format.steps.size;
}

static inline bool cuo_is_record(const struct site *site)
{
    return site->wire.flags & CUOUT_DETAIL_SITE_RECORD;
}

/* Returns true for the site of an assert or a check. */
static inline bool cuo_is_failure(const struct site *site)
{
    return site->wire.flags & CUOUT_DETAIL_SITE_FAILURE;
}

/* Returns true for the site of a dumped tensor's elements, whose frames are not messages. */
static inline bool cuo_is_tensor_piece(const struct site *site)
{
    return site->wire.flags & CUOUT_DETAIL_SITE_TENSOR_PIECE;
}

/*
 * Returns the name of a value, such as "p.position.x" or "x[i] * 2", or NULL if it has none. `index` counts from the
 * first value after cuout_leading_values. A name is the user's text, and two values of a site can have the same one.
 */
static inline const char *cuo_value_name(const struct site *site, size_t index)
{
    return site->value_names && index < CUOUT_DETAIL_MAX_VALUES ? site->value_names[index] : NULL;
}

/* Stands for every site that needs a newer cuout. Its messages are counted, and never rendered. */
extern const struct site cuo_newer_site;

/* Returns the site with these contents, adding it if need be, or NULL if there is no memory. Takes no lock. */
struct site *cuo_site_find(const cuout_detail_site *wire, const char *function);

/*
 * Like cuo_site_find, for contents that cannot be trusted. Returns NULL if they are malformed, and &cuo_newer_site if
 * they have a flag, a type or a number of values that only a later cuout sends.
 */
const struct site *cuo_site_define(const char *const strings[CUOUT_DEFINE_NUMBERS], int line, uint32_t flags);

/* Returns the memory that all sites take. */
size_t cuo_sites_bytes(void);

#endif
