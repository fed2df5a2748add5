/* Copies a capture file's frames into memory, and numbers their sites and launches. */
#include "recording.h"

#include "../complain.h"
#include "decode/braces.h"
#include "decode/row.h"
#include "decode/stored.h"
#include "hash.h"

#define NUMBER_IN(table, entry) ((uint32_t)((size_t)((const char *)(entry) - (table).all.bytes) / sizeof *(entry)))

/* What a call says about its own site. */
struct passed {
    struct span file, format;
    int line;
    bool is_tensor;
};

static struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static char *copy_text(struct span text)
{
    char *copy = allocate_counted(text.size + 1, 1);
    return text.size ? memcpy(copy, text.bytes, text.size) : copy;
}

static uint64_t hash_of(const struct passed *passed)
{
    return hash_bytes(hash_bytes((uint32_t)passed->line, passed->file), passed->format);
}

static struct passed fixed_by(const struct site *site)
{
    return (struct passed){span_of(site->wire.file), span_of(site->wire.format), site->wire.line, false};
}

static struct passed passed_in(struct row row)
{
    const struct site *site = row.group->site;
    struct passed passed = fixed_by(site);
    if (site->wire.flags & CUOUT_DETAIL_SITE_LOCATED) {
        cuo_string_in(&row, site->columns[0], &passed.file);
        memcpy(&passed.line, cuo_value_in(&row, site->columns[1]), sizeof passed.line);
    }
    if (site->wire.flags & CUOUT_DETAIL_SITE_RUN_FORMAT)
        cuo_string_in(&row, site->columns[cuout_leading_values(site->wire.flags) - 1], &passed.format);
    return passed;
}

static struct source_site *find_source(struct recording *run, const struct site *site, const struct passed *passed)
{
    const char *function = passed->is_tensor ? "" : site->function;
    const char *expression = passed->is_tensor ? "" : site->wire.expression;
    int kind = passed->is_tensor ? DUMPS : cuo_is_record(site) ? RECORDS : MESSAGES;
    uint64_t key = hash_word(hash_text(hash_text(hash_of(passed), function), expression), (uint64_t)kind);
    bool is_new;
    struct source_site *source = find_or_add(&run->sources, SHAPE_OF(struct source_site), &key, &is_new);
    if (is_new)
        *source = (struct source_site){key,
                                       copy_text(passed->file),
                                       copy_text(span_of(function)),
                                       copy_text(passed->format),
                                       copy_text(span_of(expression)),
                                       passed->line,
                                       kind,
                                       .pair = NONE};
    return source;
}

/* Hashes the literal text around the fields. That of a cuout_dbg has its line, so its expressions stand in. */
static uint64_t hash_brace_text(const struct braces *braces, const char *format)
{
    if (!braces || braces->shapes.is_dbg)
        return hash_text(0, format);
    uint64_t hash = hash_bytes(0, cuo_span_of(&braces->text));
    const struct brace_step *steps = (const void *)braces->steps.bytes;
    for (size_t i = 0; i < braces->steps.size / sizeof *steps; i++)
        hash = hash_word(hash, steps[i].text_size);
    return hash;
}

static void describe_variant(struct recording *run, struct variant *variant, const struct passed *passed)
{
    const struct site *site = variant->key.site;
    const struct column *arguments = site->columns + cuout_leading_values(site->wire.flags);
    struct source_site *source = find_source(run, site, passed);
    struct format parsed = {0};
    bool is_passed = site->wire.flags & CUOUT_DETAIL_SITE_RUN_FORMAT;
    need_memory(!is_passed || cuo_format_parse(&parsed, source->format, arguments));
    const struct format *format = is_passed ? &parsed : &site->format;
    variant->source = NUMBER_IN(run->sources, source);
    variant->last_launch = NONE;
    variant->texts = format->texts;
    while (arguments[variant->value_count].type)
        variant->value_count++;
    uint64_t wording = site->wire.flags & CUOUT_DETAIL_SITE_BRACES ? hash_brace_text(site->braces, source->format)
                                                                   : hash_bytes(0, cuo_span_of(&format->text));
    source->wording =
        hash_text(hash_word(wording, variant->value_count), cuo_is_failure(site) ? source->expression : "");
    cuo_format_free(&parsed);
}

/* `passed` is NULL for a site that is passed no file and no format. */
static uint32_t find_variant(struct recording *run, const struct site *site, const struct passed *passed)
{
    struct variant_key key = {site, passed ? hash_of(passed) : 0};
    if (key.site == run->last_variant_key.site && key.passed == run->last_variant_key.passed)
        return run->last_variant;
    bool is_new;
    struct variant *variant = find_or_add(&run->variants, SHAPE_OF(struct variant), &key, &is_new);
    if (is_new) {
        struct passed fixed = fixed_by(site);
        describe_variant(run, variant, passed ? passed : &fixed);
    }
    run->last_variant_key = key;
    return run->last_variant = NUMBER_IN(run->variants, variant);
}

/* This and find_launch compare field by field, since a key that has just been built would stall a wider load. */
static struct context *find_context(struct recording *run, const struct origin *origin, uint32_t process)
{
    struct context *context = run->contexts.count ? ENTRY(struct context, run->contexts, run->last_context) : NULL;
    if (context && context->key.rank == origin->rank && context->key.device == origin->device &&
        context->key.process == process && context->key.ring_id == origin->ring_id)
        return context;
    struct ring_key key = {origin->rank, origin->device, process, origin->ring_id};
    context = find_or_add(&run->contexts, SHAPE_OF(struct context), &key, NULL);
    run->last_context = NUMBER_IN(run->contexts, context);
    return context;
}

/* The launch is in the context that was found last. */
static struct launch *find_launch(struct recording *run, const struct origin *origin, uint64_t time)
{
    enum launch_kind kind = origin->device >= 0 ? KERNEL : cuo_is_tapped(origin) ? TAP : HOST_THREAD;
    uint64_t number = kind == KERNEL ? origin->launch : kind == TAP ? 0 : origin->first_thread;
    struct launch *launch = run->launches.count ? launch_at(run, run->last_launch) : NULL;
    if (launch && launch->key.kind == kind && launch->key.number == number && launch->key.context == run->last_context)
        return launch;
    struct launch_key key = {number, run->last_context, kind};
    bool is_new;
    launch = find_or_add(&run->launches, SHAPE_OF(struct launch), &key, &is_new);
    if (is_new)
        *launch = (struct launch){key, time, .pair = NONE};
    if (!launch->block_width) {
        launch->block_width = origin->block_width;
        launch->block_height = origin->block_height;
    }
    run->last_launch = NUMBER_IN(run->launches, launch);
    return launch;
}

/* Returns a call that has its time and place. */
static struct call locate(struct recording *run, const struct origin *origin, uint32_t process)
{
    struct context *context = find_context(run, origin, process);
    context->latest_time = origin->time > context->latest_time ? origin->time : context->latest_time + 1;
    bool is_host = find_launch(run, origin, context->latest_time)->key.kind == HOST_THREAD;
    return (struct call){context->latest_time, is_host ? 0 : cuo_block_number(origin), run->last_launch,
                         .first_thread = is_host ? 0 : origin->first_thread, .lanes = origin->lanes};
}

/* It is inline so that the call goes from registers to its place, with no copy to stall on. */
static inline __attribute__((always_inline)) void add_call(struct recording *run, struct call call, const void *values,
                                                           size_t bytes)
{
    if (call_count(run) == NONE)
        exceed_budget();
    struct variant *variant = ENTRY(struct variant, run->variants, call.variant);
    if (variant->last_launch != call.launch)
        *(uint32_t *)extend(&run->first_calls, sizeof(uint32_t)) = (uint32_t)call_count(run);
    variant->last_launch = call.launch;
    struct call *copy = take_from(&run->memory, sizeof call + cuo_padded(bytes, _Alignof(struct call)));
    *(struct call **)extend(&run->calls, sizeof(void *)) = copy;
    *copy = call;
    memcpy(copy + 1, values, bytes);
    launch_at(run, call.launch)->messages += cuo_lane_count(call.lanes);
}

static void add_tensor(struct recording *run, struct call call, const struct site *site, struct tensor *tensor)
{
    struct passed passed = {.file = span_of(""), .format = span_of(tensor->name), .is_tensor = true};
    if (tensor->elements)
        spend(tensor->count * tensor->dtype->bytes);
    call = (struct call){call.time, 0, call.launch, find_variant(run, site, &passed), 0, 1, 1, sizeof *tensor, NULL};
    tensor->name = NULL; /* it is the assembler's */
    add_call(run, call, tensor, sizeof *tensor);
    tensor->elements = NULL;
}

static size_t row_bytes(const struct site *site, uint32_t rows, uint32_t record_bytes)
{
    size_t chunks = cuo_is_record(site) ? cuout_chunks_for(record_bytes) : site->layout.chunks;
    return cuo_lane_count(rows) * chunks * CUOUT_CHUNK_BYTES;
}

/* Adds a call for each file, line and format that the lanes passed. */
static void add_by_caller(struct recording *run, struct call call, const struct message_group *group)
{
    uint32_t variants[32], left = call.lanes;
    struct row row = cuo_first_row(group, 1);
    const char *values = row.first_chunk;
    for (uint32_t rest = call.rows; rest; rest &= rest - 1, cuo_next_row(&row)) {
        struct passed passed = passed_in(row);
        variants[__builtin_ctz(rest)] = rest & -rest & left ? find_variant(run, group->site, &passed) : NONE;
    }
    for (; left; left &= ~call.lanes) {
        call.variant = variants[__builtin_ctz(left)]; /* NOLINT(clang-analyzer-core.uninitialized.Assign) */
        call.lanes = 0;
        for (uint32_t rest = left; rest; rest &= rest - 1)
            call.lanes |= variants[__builtin_ctz(rest)] == call.variant ? rest & -rest : 0; /* NOLINT */
        add_call(run, call, values, call.bytes);
    }
}

/* The driver prints its lines in no fixed order, so each line of an unknown thread has its own text as its place. */
static uint64_t place_of_tapped(const struct message_group *group)
{
    struct row row = cuo_first_row(group, 1);
    uint64_t hash = 0;
    struct span text;
    for (const struct column *column = group->site->columns; column->type; column++)
        if (cuout_is_string(column->type) && cuo_string_in(&row, *column, &text))
            hash = hash_bytes(hash, text);
    return hash;
}

void record(struct recording *run, const struct event *event, uint32_t process, struct tensor *tensor)
{
    const struct message_group *group = &event->group;
    const struct site *site = group->site;
    struct origin origin = cuo_origin_of(group);
    struct call call = locate(run, &origin, process);
    if (tensor) {
        add_tensor(run, call, site, tensor);
        return;
    }
    size_t bytes = site->layout.strings && !cuo_is_record(site) ? group->frame_bytes - CUO_STORED_HEADER_BYTES
                                                                : row_bytes(site, group->lanes, group->record_bytes);
    call.rows = group->lanes;
    call.bytes = cuo_is_record(site) ? group->record_bytes : (uint32_t)bytes;
    if (cuo_has_unknown_thread(&origin)) {
        call.block = place_of_tapped(group);
        call.first_thread = NONE;
    }
    if (cuout_leading_values(site->wire.flags)) {
        add_by_caller(run, call, group);
        return;
    }
    call.variant = find_variant(run, site, NULL);
    add_call(run, call, cuo_first_row(group, 1).first_chunk, bytes);
}

_Static_assert(ARENA_MARGIN >= (int)CUO_STORED_HEADER_BYTES, "a frame's values lie after its header");

size_t value_bytes(const struct recording *run, const struct call *call)
{
    const struct site *site = variant_of(run, call)->key.site;
    return cuo_is_record(site) ? row_bytes(site, call->rows, call->bytes) : call->bytes;
}

void make_group(struct message_group *group, const struct recording *run, const struct call *call)
{
    const struct site *site = variant_of(run, call)->key.site;
    *group = (struct message_group){.frame = (const char *)(call + 1) - CUO_STORED_HEADER_BYTES,
                                    .site = site,
                                    .frame_bytes = (uint32_t)(CUO_STORED_HEADER_BYTES + value_bytes(run, call)),
                                    .lanes = call->rows,
                                    .skipped = call->rows & ~call->lanes,
                                    .count = cuo_lane_count(call->lanes),
                                    .record_bytes = cuo_is_record(site) ? call->bytes : 0,
                                    .run_length = 1};
}

struct origin origin_of_call(const struct recording *run, const struct call *call)
{
    const struct launch *launch = launch_at(run, call->launch);
    bool is_host = launch->key.kind == HOST_THREAD;
    return (struct origin){
        .site = variant_of(run, call)->key.site,
        .launch = is_host ? 0 : launch->key.number,
        .lanes = call->rows,
        .first_thread = is_host ? (uint32_t)launch->key.number : call->first_thread,
        .block = {(uint32_t)call->block, (uint32_t)(call->block >> 32 & 0xffff), (uint32_t)(call->block >> 48)},
        .block_width = launch->block_width,
        .block_height = launch->block_height,
        .device = context_of(run, launch)->device,
        .rank = context_of(run, launch)->rank};
}
