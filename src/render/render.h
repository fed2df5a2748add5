/* Turns the rows of a frame into text on a page. */
#ifndef CUO_RENDER_H
#define CUO_RENDER_H

#include "render/rendered.h"

/* A checked frame of messages or records, which is still in its ring or its capture file's block. */
struct message_group {
    const cuout_chunk *chunks;
    const struct site *site;
    uint64_t time; /* by the host's clock */
    uint32_t cells;
    uint32_t lanes;
    uint32_t skipped; /* lanes that have a row and are not wanted */
    uint32_t count;   /* how many of the others to render, from the first */
    uint32_t level;   /* or the size of each record */
    uint32_t ring;    /* for host code: its process where that is not this one, else zero */
    int device, rank;
    uint32_t followers; /* as a frame's. Only the runtime uses these. */
};

static inline bool cuo_is_record(const struct site *site)
{
    return site->wire.flags & CUOUT_DETAIL_SITE_RECORD;
}

/* Moves on to a run's next frame. Its header has been checked, but can have been overwritten since. */
static inline void cuo_group_advance(struct message_group *group)
{
    const volatile cuout_header *last = (const void *)group->chunks;
    group->chunks += (size_t)group->cells * CUOUT_CELL_CHUNKS;
    const volatile cuout_header *next = (const void *)group->chunks;
    uint32_t lanes = next->lanes;
    group->lanes = cuo_lane_count(lanes) == group->count ? lanes : group->lanes;
    group->time += next->time - last->time;
    group->followers--;
}

/* One thread's working memory. Starts zeroed, and is released by cuo_renderer_free. */
struct renderer {
    const struct site *site; /* these three are the last format that came with a message */
    struct buffer text;
    struct format format;
    struct rendered_buffer undecorated; /* an item before it is dressed */
};

/* Adds all of the item's messages or, where there is no memory, none. */
bool cuo_render(struct renderer *renderer, const struct message_group *group, struct rendered_buffer *rendered);
/* The same, faster and with its followers, for records of one chunk each and a page that is not separate. */
bool cuo_render_packed(const struct message_group *run, struct rendered_buffer *rendered);
void cuo_renderer_free(struct renderer *renderer);

struct origin cuo_origin_of(const struct message_group *group);

#endif
