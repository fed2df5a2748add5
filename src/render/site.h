/* The host's copy of each call site, kept once however many rings define it, and for as long as the process runs. */
#ifndef CUO_SITE_H
#define CUO_SITE_H

#include "render/format.h"

enum { CUO_PROGRAM_RING, CUO_CALLBACK_RING, CUO_HOST_RINGS };

struct site {
    cuout_site wire; /* its strings are never NULL, and are this site's own */
    const char *function;
    cuout_layout layout;
    struct format format; /* unless the format travels with each message */
    struct slot slots[CUOUT_MAX_VALUES + 1];
    cuout_site for_host[CUO_HOST_RINGS]; /* what a call from host code hands to the producer, per ring */
    struct site *next;
    char strings[];
};

/* The site with these contents. Takes no lock. NULL where there is no memory. */
struct site *cuo_site_find(const cuout_site *wire, const char *function);

/* One ring's ids. Starts zeroed, and is released by cuo_site_ids_free. */
struct site_ids {
    struct site_id *entries;
    uint32_t count, capacity;
};

/* False where the definition is malformed, or there is no memory. */
bool cuo_site_ids_define(struct site_ids *ids, const struct frame *definition);
/* The site of a message or a count, or NULL where it has none or the frame is too short for that site's rows. */
const struct site *cuo_site_ids_find(const struct site_ids *ids, const struct frame *message);
void cuo_site_ids_free(struct site_ids *ids);

#endif
