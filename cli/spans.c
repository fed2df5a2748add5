/* Filters, reports and words for spans. */
#include "spans.h"

#include "complain.h"
#include "launches.h"
#include "notes/snapshot.h"
#include "os/os.h"
#include "render/json.h"

#include <cuout/detail/filter.h>

enum { WARP_SIZE = 32 };

/* The timeline does not have a block's shape, so --thread takes the block to be one row. */
static bool has_chosen_thread(const cuout_rule *rule, unsigned warp)
{
    for (unsigned x = warp * WARP_SIZE; x < (warp + 1) * WARP_SIZE; x++)
        if (cuout_in_box(rule->threads, cuout_pack_thread(x % 1024, 0, 0), CUOUT_DETAIL_THREAD_GUARDS))
            return true;
    return false;
}

static bool is_from(uint64_t launch, const struct timeline_context *context, const struct warp_place *place)
{
    if (place->launch == (int32_t)launch)
        see_chosen_launch();
    else if (context->key.device >= 0)
        see_launch((uint64_t)(int64_t)place->launch);
    return place->launch == (int32_t)launch;
}

static bool passes(const void *filter, const struct timeline_context *context, const struct warp_place *place)
{
    const struct request *request = filter;
    const cuout_rule *rule = &request->policy.rule;
    return (!request->has_rank || context->rank == request->rank) &&
           (!request->has_launch || is_from(request->launch, context, place)) &&
           (context->key.device < 0 ||
            (cuout_block_passes(rule->block_x, rule->block_yz, place->block_x, place->block_yz) &&
             has_chosen_thread(rule, place->warp)));
}

struct timeline timeline_for(const struct request *request)
{
    return (struct timeline){.passes = passes, .filter = request};
}

static void say(void *has_lost, int status, const char *line)
{
    complain("%s", line);
    *(bool *)has_lost |= status != CUOUT_OK;
}

bool report_timeline(const struct timeline *timeline)
{
    bool has_lost = false;
    cuo_timeline_report(timeline, say, &has_lost);
    return has_lost;
}

struct phrase name_of_warp(const struct timeline *timeline, const struct warp_place *place)
{
    struct phrase name;
    snprintf(name.text, sizeof name.text,
             cuo_context_at(timeline, place->context)->key.device < 0 ? "thread %u" : "block %u,%u,%u warp %u",
             place->block_x, place->block_yz & 0xffff, place->block_yz >> 16, place->warp);
    return name;
}

struct phrase name_of_duration(uint64_t nanoseconds, const char *micro)
{
    const char *const prefixes[] = {"n", micro, "m", ""};
    double amount = (double)nanoseconds;
    int unit = 0;
    for (; unit < 3 && amount >= 999.5; unit++)
        amount /= 1000;
    struct phrase name;
    snprintf(name.text, sizeof name.text, "%.*f %ss",
             !unit || amount >= 99.95 ? 0
             : amount >= 9.995        ? 1
                                      : 2,
             amount, prefixes[unit]);
    return name;
}

struct phrase payload_of(const struct timeline *timeline, const struct timeline_span *span)
{
    static struct buffer json;
    struct phrase payload = {""};
    char type = cuo_label_at(timeline, span->label)->type;
    json.size = 0;
    need_memory(!type || cuo_json_scalar(&json, type, &span->payload));
    if (json.size && json.size < sizeof payload.text)
        memcpy(payload.text, json.bytes, json.size);
    return payload;
}

void render_note(const struct timeline *timeline, const struct timeline_note *note, struct buffer *text)
{
    struct note whole = {cuo_label_at(timeline, note->label)->label, .has_values = note->has_values};
    memcpy(whole.values, note->values, sizeof whole.values);
    text->size = 0;
    need_memory(cuo_buffer_reserve(text, 1) && cuo_note_text(&whole, text));
}

struct window window_of(const struct request *request, const struct timeline *timeline)
{
    uint64_t zero = timeline->zero ? timeline->zero : timeline->messages.first;
    if (zero && request->from > timeline->end - zero)
        refuse_usage("--from is past the end of the trace, which lasts %s",
                     name_of_duration(timeline->end - zero, "u").text);
    return (struct window){request->from ? zero + request->from : 0,
                           request->until == CUO_NEVER ? CUO_NEVER : zero + request->until};
}
