/* The host's copy of each call site, kept once however many rings define it, and for as long as the process runs. */
#ifndef CUO_DECODE_SITE_H
#define CUO_DECODE_SITE_H

#include "decode/format.h"

enum { CUO_PROGRAM_RING, CUO_CALLBACK_RING, CUO_HOST_RINGS };

struct site {
    cuout_detail_site wire; /* its strings are never NULL, and are this site's own */
    const char *function;
    cuout_layout layout;
    struct format format; /* unless the format travels with each message */
    struct column columns[CUOUT_DETAIL_MAX_VALUES + 1];
    cuout_detail_site for_host[CUO_HOST_RINGS]; /* what a call from host code hands to the producer, per ring */
    struct site *next;
    char strings[];
};

/* Stands for every site that needs a newer cuout. Its messages are counted, and never rendered. */
extern const struct site cuo_newer_site;

/* The site with these contents. Takes no lock. NULL where there is no memory. */
struct site *cuo_site_find(const cuout_detail_site *wire, const char *function);

/*
 * Like cuo_site_find, for contents that cannot be trusted. Returns NULL if they are malformed, and &cuo_newer_site if
 * they have a flag, a type or a number of values that only a later cuout sends.
 */
const struct site *cuo_site_define(const char *const strings[CUOUT_DEFINE_NUMBERS], int line, uint32_t flags);
/* Is the frame of a kind that this site sends, and long enough for its rows? */
bool cuo_site_fits(const struct site *site, const struct frame *frame);
/* The memory that all sites take. */
size_t cuo_sites_bytes(void);

/* One ring's ids. Starts zeroed, and is released by cuo_site_ids_free. */
struct site_ids {
    struct site_id *entries;
    uint32_t count, capacity;
};

/* False where the definition is malformed, or there is no memory. */
bool cuo_site_ids_define(struct site_ids *ids, const struct frame *definition);
/* The site of a message, record or count, or NULL where it has none that fits. It can be &cuo_newer_site. */
const struct site *cuo_site_ids_find(const struct site_ids *ids, const struct frame *message);
void cuo_site_ids_free(struct site_ids *ids);

#endif
