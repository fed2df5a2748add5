/* The table of frame kinds, with a function that decodes each. wire.h and detail/builtin.h describe the frames. */
#include "decode/decoder.h"

#include "decode/frame_group.h"

#define SITE_IDS ((struct hash_shape){sizeof(struct site_id), sizeof(uint64_t)})

/* Returns the site that the ring has defined under the frame's id, or NULL. It can be &cuo_newer_site. */
static inline const struct site *find_site(struct decoder *decoder, const struct frame *frame)
{
    uint64_t id = frame->site;
    if (decoder->last_site.id != id || !decoder->last_site.site) {
        const struct site_id *entry = cuo_hash_find(&decoder->sites, SITE_IDS, &id);
        decoder->last_site = (struct site_id){id, entry ? entry->site : NULL};
    }
    return decoder->last_site.site;
}

/* Returns NULL if the definition is malformed, or there is no memory. */
static const struct site *read_definition(const struct frame *frame)
{
    if (cuo_lane_count(frame->lanes) != 1 || !cuo_frame_holds_rows(frame, CUOUT_DEFINE_CHUNKS))
        return NULL;
    const cuout_chunk *row = frame->chunks + CUOUT_HEADER_CHUNKS;
    struct buffer text = {0};
    size_t starts[CUOUT_DEFINE_NUMBERS];
    bool whole = true;
    for (int i = 0; whole && i < CUOUT_DEFINE_NUMBERS; i++) {
        struct span string;
        starts[i] = text.size;
        whole = cuo_frame_string(frame->chunks, frame->cells, &row[i], &string) &&
                cuo_buffer_append(&text, string.bytes, string.size) && cuo_buffer_append(&text, "", 1);
    }
    const struct site *site = NULL;
    if (whole) {
        const volatile uint32_t *numbers = row[CUOUT_DEFINE_NUMBERS].word;
        const char *strings[CUOUT_DEFINE_NUMBERS];
        for (int i = 0; i < CUOUT_DEFINE_NUMBERS; i++)
            strings[i] = text.bytes + starts[i];
        site = cuo_site_define(strings, (int)numbers[0], numbers[1]);
        if (site == &cuo_newer_site && numbers[3]) /* word 3 is zero in every release */
            site = NULL;
    }
    cuo_buffer_free(&text);
    return site;
}

static enum decoded_kind decode_definition(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    (void)decoded;
    if (find_site(decoder, frame))
        return DECODED_NOTHING;
    const struct site *site = read_definition(frame);
    struct site_id *entry = site ? cuo_hash_add(&decoder->sites, SITE_IDS, &(uint64_t){frame->site}) : NULL;
    if (!entry)
        return DECODED_MALFORMED;
    entry->site = site;
    return DECODED_NOTHING;
}

static struct launch_route route_of(const struct known_tag *tag)
{
    return (struct launch_route){.is_set = true,
                                 .discards = tag->wire.flags & CUOUT_LAUNCH_TAG_DISCARD,
                                 .is_newer = tag->wire.flags > CUOUT_DETAIL_LAUNCH_TAG_FLAGS,
                                 .output = tag->output};
}

/* Decodes messages or records from one of cuout's own sites. */
static enum decoded_kind decode_calls(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    const struct site *site = find_site(decoder, frame);
    if (!site || (site != &cuo_newer_site && !cuo_frame_fits_site(frame, site)))
        return DECODED_UNREADABLE;
    if (frame->kind == CUOUT_FRAME_MESSAGE && !frame->output) {
        const struct known_tag *tag = cuo_launch_tags_find(&decoder->tags, frame);
        if (tag && tag->wire.flags & CUOUT_LAUNCH_TAG_SITES)
            decoded->route = route_of(tag);
    }
    decoded->group.site = site;
    return site == &cuo_newer_site ? DECODED_NEWER : DECODED_MESSAGES;
}

static enum decoded_kind decode_builtin(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    const struct known_tag *tag = cuo_launch_tags_find(&decoder->tags, frame);
    decoded->has_no_handle = true;
    decoded->group.level = CUOUT_INFO;
    decoded->group.site = cuo_builtin_site(&decoder->builtin, frame, tag ? tag->kernel : CUOUT_UNKNOWN_KERNEL);
    if (!decoded->group.site)
        return DECODED_UNREADABLE;
    if (tag)
        decoded->route = route_of(tag);
    return DECODED_MESSAGES;
}

static enum decoded_kind decode_launch_tag(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    (void)decoded;
    return cuo_launch_tags_add(&decoder->tags, frame) ? DECODED_NOTHING : DECODED_MALFORMED;
}

static enum decoded_kind decode_refusal(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    (void)decoder;
    int status = decoded->refusal.status = (int)frame->site;
    decoded->refusal.release = frame->level;
    bool is_known = status == CUOUT_ERR_HANDLE || status == CUOUT_ERR_LIMIT || status == CUOUT_ERR_INVALID ||
                    status == CUOUT_ERR_VERSION;
    return is_known ? DECODED_REFUSAL : DECODED_NEWER;
}

static enum decoded_kind decode_count(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    const struct site *site = decoded->group.site = find_site(decoder, frame);
    if (!site || site == &cuo_newer_site || cuo_is_record(site) || !cuo_frame_holds_rows(frame, 1))
        return DECODED_NOTHING;
    cuout_chunk row = frame->chunks[CUOUT_HEADER_CHUNKS];
    decoded->held_back =
        (struct held_back_count){row.word[2] % CUOUT_COUNTS, row.word[3], (uint64_t)row.word[1] << 32 | row.word[0]};
    return DECODED_HELD_BACK;
}

/* Each function gets a `decoded` that is filled in from the frame's header, adds the rest, and returns its kind. */
static enum decoded_kind (*const frame_kinds[CUOUT_DETAIL_LAST_FRAME_KIND + 1])(struct decoder *, const struct frame *,
                                                                                struct decoded *) = {
    [CUOUT_FRAME_MESSAGE] = decode_calls,         [CUOUT_FRAME_DEFINITION] = decode_definition,
    [CUOUT_FRAME_REFUSAL] = decode_refusal,       [CUOUT_FRAME_COUNT] = decode_count,
    [CUOUT_FRAME_RECORD] = decode_calls,          [CUOUT_FRAME_BUILTIN] = decode_builtin,
    [CUOUT_FRAME_LAUNCH_TAG] = decode_launch_tag,
};

void cuo_decode(struct decoder *decoder, const struct frame *frames, size_t count, struct decoded *decoded)
{
    /* This comes after the frames were read, so a tag that was sent after the request is never forgotten. */
    if (cuo_load(&decoder->must_forget_tags) && cuo_exchange(&decoder->must_forget_tags, false))
        cuo_launch_tags_clear(&decoder->tags);
    uint64_t times[CUO_FRAMES_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        times[i] = frames[i].time;
    if (decoder->device >= 0)
        cuo_clock_map(&decoder->clock, times, count);
    for (size_t i = 0; i < count; i++, decoded++) {
        const struct frame *frame = &frames[i];
        decoded->output = frame->output;
        decoded->position = frame->position;
        cuo_group_from_frame(&decoded->group, frame);
        decoded->group.site = NULL;
        decoded->group.time = times[i];
        decoded->group.ring_id = decoder->ring_id;
        decoded->group.device = decoder->device;
        decoded->group.rank = decoder->rank;
        decoded->route.is_set = decoded->has_no_handle = false;
        decoded->kind = cuo_frame_is_newer(frame) ? DECODED_NEWER : frame_kinds[frame->kind](decoder, frame, decoded);
    }
}

void cuo_decoder_forget_tags(struct decoder *decoder)
{
    cuo_store(&decoder->must_forget_tags, true);
}

void cuo_decoder_free(struct decoder *decoder)
{
    cuo_hash_free(&decoder->sites);
    cuo_builtin_cache_free(&decoder->builtin);
    cuo_launch_tags_clear(&decoder->tags);
}
