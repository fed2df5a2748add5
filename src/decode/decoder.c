/* The table of frame kinds, with a function that decodes each. wire.h and detail/builtin.h describe the frames. */
#include "decode/decoder.h"

#include "decode/frame_group.h"
#include "decode/tensor_frames.h"

#include <errno.h>

#define SITE_IDS ((struct hash_shape){sizeof(struct site_id), sizeof(uint64_t)})

struct site_copies {
    const struct site *site;
    uint64_t count;
};

#define SITE_COPIES ((struct hash_shape){sizeof(struct site_copies), sizeof(uintptr_t)})

/* Returns the site that the ring has defined under `id`, or NULL. It can be &cuo_newer_site. */
static inline const struct site *find_site(struct decoder *decoder, uint64_t id)
{
    if (decoder->last_site.id != id || !decoder->last_site.site) {
        const struct site_id *entry = cuo_hash_find(&decoder->sites, SITE_IDS, &id);
        decoder->last_site = entry ? *entry : (struct site_id){0};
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
        if (numbers[3]) /* word 3 is zero in every release */
            site = NULL;
    }
    cuo_buffer_free(&text);
    return site;
}

static enum decoded_kind decode_definition(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    (void)decoded;
    if (find_site(decoder, frame->site))
        return DECODED_NOTHING;
    errno = 0;
    const struct site *site = read_definition(frame);
    struct site_copies *copies = site ? cuo_hash_find(&decoder->copies, SITE_COPIES, &site) : NULL;
    copies = site && !copies ? cuo_hash_add(&decoder->copies, SITE_COPIES, &site) : copies;
    struct site_id *entry = copies ? cuo_hash_add(&decoder->sites, SITE_IDS, &(uint64_t){frame->site}) : NULL;
    if (!entry) {
        decoder->has_lost_site |= errno == ENOMEM;
        return errno == ENOMEM ? DECODED_NOTHING : DECODED_MALFORMED;
    }
    entry->site = site;
    entry->copy = ++copies->count;
    return DECODED_NOTHING;
}

static struct launch_route route_of(uint32_t output, uint32_t flags)
{
    return (struct launch_route){.is_set = true,
                                 .discards = flags & CUOUT_LAUNCH_TAG_DISCARD,
                                 .is_newer = flags > CUOUT_DETAIL_LAUNCH_TAG_FLAGS,
                                 .output = output};
}

/* A launch from the device has a negative number, and any tag that it finds is some other kernel's. */
static bool is_from_device(const struct frame *frame)
{
    return (int64_t)((const volatile cuout_header *)frame->chunks)->launch < 0;
}

/* Returns the tag of the frame's launch, or NULL. Gives a run of a graph's replay that replay's launch number. */
static const struct known_tag *take_tag(const struct decoder *decoder, const struct frame *frame)
{
    const struct known_tag *tag = cuo_launch_tags_find(&decoder->tags, frame);
    if (tag && tag->wire.count && tag->wire.stream)
        cuo_frame_add_to_launch(frame, tag->wire.stream * CUOUT_LAUNCHES_PER_REPLAY);
    return tag;
}

/* A bare frame names no site, so one site stands for all. */
static enum decoded_kind decode_bare(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    static const cuout_detail_site site = {.flags = CUOUT_DETAIL_SITE_RECORD};
    if (!decoder->bare_site && !(decoder->bare_site = cuo_site_find(&site, "cuout_write")))
        return DECODED_NO_MEMORY;
    decoded->group.site = decoder->bare_site;
    return cuo_frame_fits_site(frame, decoder->bare_site) ? DECODED_MESSAGES : DECODED_UNREADABLE;
}

/* Decodes messages or records from one of cuout's own sites. */
static enum decoded_kind decode_calls(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    if (frame->is_bare)
        return decode_bare(decoder, frame, decoded);
    const struct site *site = find_site(decoder, frame->site);
    if (!site)
        return decoder->has_lost_site ? DECODED_NO_MEMORY : DECODED_UNREADABLE;
    if (site != &cuo_newer_site && !cuo_frame_fits_site(frame, site))
        return DECODED_UNREADABLE;
    if (frame->kind == CUOUT_FRAME_MESSAGE) {
        const struct known_tag *tag = take_tag(decoder, frame);
        bool is_own = tag && !is_from_device(frame);
        if (tag && !frame->output && tag->wire.flags & (is_own ? CUOUT_LAUNCH_TAG_SITES : CUOUT_LAUNCH_TAG_ANY_KERNEL))
            decoded->route = route_of(tag->output, tag->wire.flags);
        decoded->sender = (struct kernel_clues){.name = is_own && tag->wire.kernel ? tag->kernel : NULL};
        cuo_read_kernel_tag(&decoded->sender, frame->level, decoder->last_site.copy);
    }
    decoded->group.site = site;
    return site == &cuo_newer_site ? DECODED_NEWER : DECODED_MESSAGES;
}

/* A frame's own kernel number is always right, whereas its tag can be for a whole graph or for an earlier launch. */
static struct launch_route route_of_builtin(const struct known_kernel *kernel, const struct known_tag *tag,
                                            bool from_device)
{
    bool covers_others = from_device || (tag && tag->wire.count);
    if (tag && (!kernel->number || (!from_device && tag->wire.kernel == kernel->number) ||
                (covers_others && tag->wire.flags & CUOUT_LAUNCH_TAG_ANY_KERNEL)))
        return route_of(tag->output, tag->wire.flags);
    struct kernel_route route = covers_others ? kernel->latest : kernel->standing;
    return route_of(route.output, route.flags);
}

static enum decoded_kind decode_builtin(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    const struct known_tag *tag = take_tag(decoder, frame);
    const struct known_kernel *kernel = cuo_find_kernel(&decoder->last_kernel, cuo_builtin_kernel_number(frame));
    decoded->has_no_handle = true;
    decoded->sender = (struct kernel_clues){0}; /* the site has the kernel's name */
    decoded->group.level = CUOUT_INFO;
    errno = 0;
    const char *name = !kernel->number && tag && !is_from_device(frame) ? tag->kernel : kernel->name;
    decoded->group.site = name ? cuo_builtin_site(&decoder->builtin, frame, name) : NULL;
    if (!decoded->group.site)
        return errno == ENOMEM ? DECODED_NO_MEMORY : DECODED_UNREADABLE;
    decoded->route = route_of_builtin(kernel, tag, is_from_device(frame));
    return DECODED_MESSAGES;
}

static enum decoded_kind decode_launch_tag(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    (void)decoded;
    errno = 0;
    if (cuo_launch_tags_add(&decoder->tags, frame))
        return DECODED_NOTHING;
    if (errno != ENOMEM)
        return DECODED_MALFORMED;
    cuo_launch_tags_clear(&decoder->tags); /* or an earlier tag would name and route the launches of this one */
    return DECODED_NOTHING;
}

/* Returns the site of a refusal that has rows, or NULL. For CUDA's own printf, the site has only the kernel's name. */
static const struct site *site_of_refusal(struct decoder *decoder, const struct frame *frame)
{
    uint32_t id = frame->chunks[CUOUT_HEADER_CHUNKS].word[CUOUT_REFUSAL_SITE];
    if (id) {
        const struct site *site = find_site(decoder, id);
        return site == &cuo_newer_site ? NULL : site;
    }
    const struct known_kernel *kernel = cuo_find_kernel(&decoder->last_kernel, cuo_builtin_kernel_number(frame));
    return kernel->number && kernel->name ? cuo_site_find(&(cuout_detail_site){0}, kernel->name) : NULL;
}

static enum decoded_kind decode_refusal(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    int status = decoded->refusal.status = (int)frame->site;
    decoded->refusal.has_causes = cuo_frame_holds_rows(frame, 1);
    decoded->refusal.site = decoded->refusal.has_causes ? site_of_refusal(decoder, frame) : NULL;
    decoded->refusal.release = frame->level;
    bool is_known = status == CUOUT_ERR_HANDLE || status == CUOUT_ERR_LIMIT || status == CUOUT_ERR_INVALID ||
                    status == CUOUT_ERR_VERSION;
    return is_known ? DECODED_REFUSAL : DECODED_NEWER;
}

static enum decoded_kind decode_count(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    const struct site *site = decoded->group.site = find_site(decoder, frame->site);
    if (!site || site == &cuo_newer_site || cuo_is_record(site) || !cuo_frame_holds_rows(frame, 1))
        return DECODED_NOTHING;
    cuout_chunk row = frame->chunks[CUOUT_HEADER_CHUNKS];
    decoded->held_back = (struct held_back_count){.index = row.word[CUOUT_COUNT_INDEX] % CUOUT_COUNTS,
                                                  .generation = row.word[CUOUT_COUNT_GENERATION],
                                                  .held = (uint64_t)row.word[CUOUT_COUNT_HELD_HIGH] << 32 |
                                                          row.word[CUOUT_COUNT_HELD_LOW]};
    if (frame->level & CUOUT_KERNEL_TAG_IS_SET && cuo_frame_holds_rows(frame, 2))
        memcpy(&decoded->held_back.caller_hash, &frame->chunks[CUOUT_HEADER_CHUNKS + 1], sizeof(uint64_t));
    return DECODED_HELD_BACK;
}

static enum decoded_kind decode_tensor(struct decoder *decoder, const struct frame *frame, struct decoded *decoded)
{
    static const cuout_detail_site sites[] = {
        [TENSOR_PIECE] = {.flags = CUOUT_DETAIL_SITE_TENSOR_PIECE, .types = CUO_PIECE_TYPES},
        [TENSOR_SUMMARY] = {
            .format = CUO_SUMMARY_FORMAT, .flags = CUOUT_DETAIL_SITE_TENSOR, .types = CUO_SUMMARY_TYPES}};
    if (frame->site > TENSOR_SUMMARY)
        return DECODED_UNREADABLE;
    const struct site **site = &decoder->tensor_sites[frame->site];
    if (!*site && !(*site = cuo_site_find(&sites[frame->site], "cuout_dump")))
        return DECODED_NO_MEMORY;
    decoded->sender = (struct kernel_clues){0};
    decoded->group.site = *site;
    return cuo_frame_holds_rows(frame, (*site)->layout.chunks) ? DECODED_MESSAGES : DECODED_UNREADABLE;
}

/* Each function gets a `decoded` that is filled in from the frame's header, adds the rest, and returns its kind. */
static enum decoded_kind (*const frame_kinds[CUOUT_DETAIL_LAST_FRAME_KIND + 1])(struct decoder *, const struct frame *,
                                                                                struct decoded *) = {
    [CUOUT_FRAME_MESSAGE] = decode_calls,         [CUOUT_FRAME_DEFINITION] = decode_definition,
    [CUOUT_FRAME_REFUSAL] = decode_refusal,       [CUOUT_FRAME_COUNT] = decode_count,
    [CUOUT_FRAME_RECORD] = decode_calls,          [CUOUT_FRAME_BUILTIN] = decode_builtin,
    [CUOUT_FRAME_LAUNCH_TAG] = decode_launch_tag, [CUOUT_FRAME_TENSOR] = decode_tensor,
};

void cuo_decode(struct decoder *decoder, const struct frame *frames, size_t count, struct decoded *decoded)
{
    /* This comes after the frames were read, so a tag that was sent after the request is never forgotten. */
    if (cuo_load(&decoder->must_forget_tags) && cuo_exchange(&decoder->must_forget_tags, false))
        cuo_launch_tags_clear(&decoder->tags);
    uint64_t times[CUO_FRAMES_AT_ONCE + 1], latest = frames->latest;
    for (size_t i = 0; i < count; i++) {
        times[i] = frames[i].time;
        latest = frames[i].latest > latest ? frames[i].latest : latest;
    }
    times[count] = latest;
    if (decoder->device >= 0 && latest) /* bare frames have no time */
        cuo_clock_map(&decoder->clock, times, count + 1);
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

bool cuo_run_has_true_times(const struct decoder *decoder)
{
    return !decoder->clock.floor;
}

bool cuo_decoded_advance(const struct decoder *decoder, struct decoded *run)
{
    if (!cuo_group_advance(&run->group))
        return false;
    run->position += run->group.frame_bytes / CUOUT_CELL_BYTES;
    if (run->group.header != HEADER_NONE)
        run->group.time = cuo_clock_map_again(&decoder->clock, ((const volatile cuout_header *)run->group.frame)->time);
    return true;
}

void cuo_decoder_forget_tags(struct decoder *decoder)
{
    cuo_store(&decoder->must_forget_tags, true);
}

void cuo_decoder_free(struct decoder *decoder)
{
    cuo_hash_free(&decoder->sites);
    cuo_hash_free(&decoder->copies);
    cuo_builtin_cache_free(&decoder->builtin);
    cuo_launch_tags_clear(&decoder->tags);
}
