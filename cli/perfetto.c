/*
 * The Trace Event Format's JSON, which Perfetto opens. Each multiprocessor is a process there, and each row of warps a
 * thread, with a further thread for each sheet of overlapping spans.
 *
 * A message whose warp has no row goes to a process for its device and a thread for its launch, under a slice from that
 * launch's first such message to its last.
 */
#include "perfetto.h"

#include "complain.h"
#include "render/json.h"
#include "render/level.h"
#include "show.h"
#include "slices.h"
#include "table.h"

enum { MAX_TRACKS = 1 << 20, RECORD_SHOWN = 64 };

struct track {
    struct key key;
    unsigned process, thread; /* the trace's pid and tid, from 1 */
    uint64_t first, last;
};

struct trace {
    const struct rows *rows;
    struct window window;
    struct track *row_tracks; /* the first sheet of each row */
    struct table devices, launches;
    unsigned ids, pairs;
    uint64_t zero; /* the origin of the trace's times: counted from 1970, a double would lose the nanoseconds */
    bool clamped;  /* a message was from before `zero` */
    struct renderer renderer;
    struct rendered_buffer rendered;
    struct buffer json;
};

static void begin_event(const char *phase, const struct track *track)
{
    static const char *separator = "";
    show("%s\n{\"ph\":\"%s\",\"pid\":%u,\"tid\":%u", separator, phase, track->process, track->thread);
    separator = ",";
}

static void show_microseconds(const char *name, uint64_t nanoseconds)
{
    show(",\"%s\":%llu.%03u", name, (unsigned long long)(nanoseconds / CUO_US), (unsigned)(nanoseconds % CUO_US));
}

static void show_string(struct trace *trace, const char *before, const char *text, size_t size)
{
    trace->json.size = 0;
    need_memory(cuo_buffer_append_text(&trace->json, before) &&
                cuo_json_string(&trace->json, (struct span){text, size}));
    show_bytes(cuo_span_of(&trace->json));
}

/* Finds or adds the track of a launch, or of a host thread. Returns NULL if there are too many tracks. */
static struct track *track_of(struct trace *trace, const struct origin *origin)
{
    bool is_tapped = cuo_is_tapped(origin), on_host = origin->device < 0 && !is_tapped;
    struct key key = key_for(origin, on_host ? origin->first_thread : origin->launch, origin->ring_id);
    struct track *track = find_row(&trace->launches, key);
    if (!track || track->thread)
        return track;
    /* Never NULL, since `devices` has no more rows than `launches`. */
    struct track *device = find_row(&trace->devices, (struct key){key.rank, key.device, {0}});
    if (!device->process) {
        device->process = device->thread = ++trace->ids;
        begin_event("M", device);
        show(",\"name\":\"process_name\",\"args\":{\"name\":\"%s\"}}", name_of_device(key.rank, key.device));
    }
    *track = (struct track){key, device->process, ++trace->ids, CUO_NEVER, 0};
    begin_event("M", track);
    show(",\"name\":\"thread_name\",\"args\":{\"name\":");
    show(is_tapped ? "\"unknown launch\"}}"
         : on_host ? "\"thread %lld\"}}"
                   : "\"launch %lld\"}}",
         (long long)key.words[0]);
    return track;
}

static void show_message(struct trace *trace, const struct track *track, uint64_t time, const struct entry *entry)
{
    cuout_message m = cuo_message_of(entry);
    bool is_record = m.kind == CUOUT_KIND_RECORD;
    begin_event("i", track);
    show_microseconds("ts", time);
    show_string(trace, ",\"name\":", is_record ? "record" : m.bytes,
                is_record ? 6 : m.size - (m.size && m.bytes[m.size - 1] == '\n'));
    show(",\"s\":\"t\",\"cat\":\"%s\",\"args\":{", is_record ? "record" : cuo_levels[m.level].name);
    if (cuo_has_unknown_thread(entry->origin))
        show("\"block\":null,\"thread\":null");
    else
        show("\"block\":\"%u,%u,%u\",\"thread\":\"%u,%u,%u\"", m.block[0], m.block[1], m.block[2], m.thread[0],
             m.thread[1], m.thread[2]);
    show(cuo_is_tapped(entry->origin) ? ",\"multiprocessor\":null" : ",\"multiprocessor\":%u", m.multiprocessor);
    show(",\"line\":%d", m.line);
    show_string(trace, ",\"file\":", m.file, strlen(m.file));
    show_string(trace, ",\"function\":", m.function, strlen(m.function));
    if (is_record) {
        trace->json.size = 0;
        need_memory(cuo_put_hex(&trace->json, (struct span){m.bytes, m.size < RECORD_SHOWN ? m.size : RECORD_SHOWN}));
        show(",\"size\":%zu,\"data\":\"%.*s\"", m.size, (int)trace->json.size, trace->json.bytes);
    }
    show("}}");
}

/* Perfetto shows the id after the name. Without the brackets, warp 2 with the id 10 would read "warp 2 10". */
static void name_track(const struct track *track, const char *kind, const char *name, const char *suffix)
{
    begin_event("M", track);
    show(",\"name\":\"%s_name\",\"args\":{\"name\":\"[%s%s]\"}}", kind, name, suffix);
    begin_event("M", track);
    show(",\"name\":\"%s_sort_index\",\"args\":{\"sort_index\":%u}}", kind, track->thread);
}

static void show_site(struct trace *trace, const struct timeline_label *label)
{
    show(",\"line\":%u", label->label ? label->label->line : 0);
    show_string(trace, ",\"file\":", label->file, strlen(label->file));
}

static void show_visit(const struct trace *trace, const struct row *row, const struct visit *visit)
{
    const struct timeline *timeline = trace->rows->timeline;
    bool is_host = cuo_context_at(timeline, visit->place.context)->key.device < 0;
    struct phrase name = name_of_warp(timeline, &visit->place);
    if (!row->is_shared)
        snprintf(name.text, sizeof name.text, is_host ? "timeline" : "launch %d", visit->place.launch);
    show(",\"name\":\"%s%s\",\"cat\":\"warp\",\"args\":{\"launch\":%d}}", name.text,
         visit->is_running ? " (unfinished)" : "", visit->place.launch);
}

static void show_span_name(struct trace *trace, const struct timeline_span *span)
{
    const char *name = cuo_label_at(trace->rows->timeline, span->label)->name;
    trace->json.size = 0;
    need_memory(cuo_json_string(&trace->json, (struct span){name, strlen(name)}));
    show(span->state == SPAN_FINISHED ? ",\"name\":%.*s\",\"cat\":\"span\""
                                      : ",\"name\":%.*s (unfinished)\",\"cat\":\"unfinished\"",
         (int)trace->json.size - 1, trace->json.bytes);
}

static void show_span(struct trace *trace, const struct timeline_span *span)
{
    const struct timeline *timeline = trace->rows->timeline;
    struct phrase payload = payload_of(timeline, span);
    show_span_name(trace, span);
    show(span->state == SPAN_FINISHED ? ",\"args\":{\"cycles\":%llu" : ",\"args\":{\"cycles\":null",
         (unsigned long long)(span->end - span->begin));
    if (*payload.text)
        show(",\"payload\":%s", payload.text);
    show_site(trace, cuo_label_at(timeline, span->label));
    show("}}");
}

/* A span that nests in no sheet becomes a pair of asynchronous events, for which Perfetto finds a place. */
static void show_slice(struct trace *trace, const struct row *row, const struct track *track, const struct slice *slice)
{
    bool is_pair = slice->sheet == MAX_SHEETS && slice->span;
    begin_event(is_pair ? "b" : "X", track);
    show_microseconds("ts", slice->start - trace->zero);
    if (is_pair)
        show(",\"id2\":{\"local\":\"%u\"}", ++trace->pairs);
    else
        show_microseconds("dur", slice->stop - slice->start);
    if (slice->span)
        show_span(trace, slice->span);
    else
        show_visit(trace, row, slice->visit);
    if (!is_pair)
        return;
    begin_event("e", track);
    show_microseconds("ts", slice->stop - trace->zero);
    show(",\"id2\":{\"local\":\"%u\"}", trace->pairs);
    show_span_name(trace, slice->span);
    show("}");
}

static void show_row(struct trace *trace, size_t number, unsigned process, struct slices *slices)
{
    const struct row *row = &trace->rows->all[number];
    struct phrase name = name_of_row(trace->rows, row);
    struct track sheets[MAX_SHEETS] = {0};
    uint32_t sheet_count = 1;
    lay_out_row(slices, trace->rows, row, trace->window, true);
    for (size_t i = 0; i < slices->count; i++)
        if (slices->all[i].sheet >= sheet_count && slices->all[i].sheet < MAX_SHEETS)
            sheet_count = slices->all[i].sheet + 1;
    for (uint32_t i = 0; i < sheet_count; i++) {
        char suffix[32] = "";
        if (i)
            snprintf(suffix, sizeof suffix, ", overlapping %u", i);
        sheets[i] = (struct track){.process = process, .thread = ++trace->ids};
        name_track(&sheets[i], "thread", name.text, suffix);
    }
    trace->row_tracks[number] = sheets[0];
    for (size_t i = 0; i < slices->count; i++)
        show_slice(trace, row, &sheets[slices->all[i].sheet % MAX_SHEETS], &slices->all[i]);
}

static void show_rows(struct trace *trace)
{
    struct slices slices = {0};
    struct track group = {0};
    for (size_t i = 0; i < trace->rows->count; i++) {
        if (trace->rows->all[i].starts_group) {
            group.process = group.thread = ++trace->ids;
            name_track(&group, "process", name_of_group(trace->rows, &trace->rows->all[i]).text, "");
        }
        show_row(trace, i, group.process, &slices);
    }
    free_slices(&slices);
}

static void show_notes(struct trace *trace)
{
    const struct timeline *timeline = trace->rows->timeline;
    struct buffer text = {0};
    for (size_t i = 0; i < timeline->notes.count; i++) {
        const struct timeline_note *note = cuo_note_at(timeline, i);
        uint64_t time = cuo_wall_time_of(cuo_context_at(timeline, note->place.context), note->device_time);
        if (!is_in_window(trace->window, time, time))
            continue;
        render_note(timeline, note, &text);
        begin_event("i", &trace->row_tracks[row_of_note(trace->rows, note)]);
        show_microseconds("ts", time - trace->zero);
        show_string(trace, ",\"name\":", text.bytes, text.size);
        show(",\"s\":\"t\",\"cat\":\"note\",\"args\":{\"launch\":%d", note->place.launch);
        show_site(trace, cuo_label_at(timeline, note->label));
        show("}}");
    }
    cuo_buffer_free(&text);
}

static bool add(struct trace *trace, const struct capture *capture, const struct event *event)
{
    struct origin origin = cuo_origin_of(&event->group);
    const struct timeline_context *context = cuo_context_of_message(trace->rows->timeline, capture, &origin);
    if (context)
        origin.time = cuo_wall_time_of(context, origin.device_time);
    if (!is_in_window(trace->window, origin.time, origin.time))
        return true;
    size_t row = row_of_message(trace->rows, context, &origin);
    struct track *track = row < trace->rows->count ? &trace->row_tracks[row] : track_of(trace, &origin);
    if (!track)
        return false;
    if (!trace->zero) /* a file's order is not quite that of time */
        trace->zero = origin.time > 1000 * CUO_MS ? origin.time - 1000 * CUO_MS : 1;
    uint64_t time = origin.time > trace->zero ? origin.time - trace->zero : 0;
    trace->clamped |= !time && !trace->rows->count;
    track->first = time < track->first ? time : track->first;
    track->last = time > track->last ? time : track->last;

    struct rendered_cursor cursor = {0};
    need_memory(cuo_render_event(&trace->renderer, event, &trace->rendered));
    for (struct entry entry; cuo_rendered_next(&trace->rendered, &cursor, &entry);)
        show_message(trace, track, time, &entry);
    return true;
}

bool write_perfetto(struct inputs *inputs, const struct rows *rows)
{
    static struct trace trace = {.devices = {.row_bytes = sizeof(struct track), .max_rows = MAX_TRACKS},
                                 .launches = {.row_bytes = sizeof(struct track), .max_rows = MAX_TRACKS},
                                 .rendered.separate = true};
    const struct timeline *timeline = rows->timeline;
    bool whole = true;
    trace.rows = rows;
    trace.window = window_of(inputs->request, timeline);
    need_memory(trace.row_tracks = calloc(rows->count + 1, sizeof *trace.row_tracks));
    trace.zero = timeline->messages.first && timeline->messages.first < timeline->recorded.first
                     ? timeline->messages.first
                     : timeline->recorded.first;
    show("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    show_rows(&trace);
    show_notes(&trace);
    for (const struct event *event; (event = next_event(inputs));)
        whole &= event->kind == EVENT_SYNC || add(&trace, &inputs->current->capture, event);
    for (size_t i = 0; i < trace.launches.rows.count; i++) {
        const struct track *track = row_at(&trace.launches, i);
        if (track->key.device < 0 || track->key.device == UNKNOWN_DEVICE)
            continue;
        begin_event("X", track);
        show_microseconds("ts", track->first);
        show_microseconds("dur", track->last - track->first + 1);
        show(",\"name\":\"launch %lld\"}", (long long)track->key.words[0]);
    }
    show("\n]}\n");
    if (trace.clamped)
        complain("messages from over a second before the first are shown at the start; give joined files one by one");
    if (!whole)
        complain("only the first %d launches are in the trace; choose another with --launch", MAX_TRACKS);
    return whole;
}
