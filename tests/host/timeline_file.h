/* Writes capture files with timelines, event by event, as a job with a GPU would. */
#ifndef TIMELINE_FILE_H
#define TIMELINE_FILE_H

#include "support.h"

#include "capture/encoder.h"
#include "capture/fields.h"
#include "capture/metadata.h"
#include "capture/numbering.h"
#include "capture/timeline_layout.h"
#include "decode/label.h"

#include <stdio.h>

enum { LOAD_SITE = 1, MATH_SITE, WAIT_SITE, COPY_SITE, STORE_SITE, AWKWARD_SITE, NOTE_SITE, SITE_COUNT };

#define AWKWARD "<a href=\"x\">&amp;]]>\\ %s \033\xff\xef\xbf\xbf"
#define EPOCH UINT64_C(1700000000000000000) /* a device's time when its cycle counters were zero */
#define OFFSET UINT64_C(5000000)

static struct {
    FILE *file;
    int rank;
    struct numbering numbering;
    struct stored_context context;
    double gigahertz; /* the true rate */
    uint64_t step;    /* of the device's clock */
    bool loses_block; /* the next block is numbered, and not written */
    struct buffer fields;
} job;

/* One visit, whose events wait here until put_warp. */
struct recording {
    struct stored_visit stored;
    uint32_t cursor;
    struct buffer events;
};

static inline void write_blocks(struct buffer *text)
{
    cuo_number_blocks(&job.numbering, text);
    assert_true(job.loses_block || fwrite(text->bytes, text->size, 1, job.file));
    job.loses_block = false;
    cuo_buffer_free(text);
}

static inline void put_metadata(enum metadata_kind kind)
{
    struct rendered_buffer rendered = {0};
    assert_true(cuo_capture_add_metadata(&(struct style){.rank = job.rank}, kind, &(struct loss_counts){0}, &rendered));
    write_blocks(&rendered.text);
}

/* The true rate is 1.4 GHz, and the nominal one is 30% more. */
static inline void begin_job(const char *path, int rank)
{
    static uint64_t writers;
    job.file = fopen(path, "wb");
    assert_non_null(job.file);
    job.rank = rank;
    job.numbering = (struct numbering){.writer = ++writers};
    job.context = (struct stored_context){1, 0, OFFSET, .kilohertz = 1820000};
    job.gigahertz = 1.4;
    job.step = 32;
    put_metadata(METADATA_START);
}

static inline void put_field(enum field_tag tag, const void *head, size_t head_size, const void *tail, size_t tail_size)
{
    struct buffer value = {0};
    assert_true(cuo_buffer_append(&value, head, head_size) && cuo_buffer_append(&value, tail, tail_size) &&
                cuo_field_add(&job.fields, tag, cuo_span_of(&value)));
    cuo_buffer_free(&value);
}

static inline void begin_block(void)
{
    static const struct label_strings sites[SITE_COUNT] = {
        [LOAD_SITE] = {"i", "load", "k.cu"},    [MATH_SITE] = {"f", "math", "k.cu"},
        [WAIT_SITE] = {"", "wait", "k.cu"},     [COPY_SITE] = {"u", "copy", "k.cu"},
        [STORE_SITE] = {"", "store", "k.cu"},   [AWKWARD_SITE] = {"", AWKWARD, AWKWARD},
        [NOTE_SITE] = {"i", "round %d", "k.cu"}};
    if (job.fields.size)
        return;
    put_field(FIELD_CONTEXT, &job.context, sizeof job.context, NULL, 0);
    for (uint32_t id = 1; id < SITE_COUNT; id++) {
        cuout_label label;
        cuo_label_make(&label, sites[id], (int)id * 10);
        put_field(FIELD_LABEL, &(struct stored_label){.id = id}, sizeof(struct stored_label), &label,
                  cuo_label_bytes(&label));
    }
}

static inline void end_block(void)
{
    struct buffer text = {0};
    if (!job.fields.size)
        return;
    assert_true(cuo_capture_add_timeline(&text, job.rank, cuo_span_of(&job.fields)));
    write_blocks(&text);
    cuo_buffer_free(&job.fields);
}

static inline void kill_job(void)
{
    end_block();
    assert_int_equal(fclose(job.file), 0);
}

static inline void end_job(void)
{
    end_block();
    put_metadata(METADATA_END);
    kill_job();
}

/* Each time in a test is in true nanoseconds since EPOCH. */
static inline uint64_t clock_at(uint64_t time)
{
    return 1 + (uint64_t)((double)time * job.gigahertz);
}

static inline uint64_t timer_at(uint64_t time)
{
    return EPOCH + time / job.step * job.step;
}

/* Starts a warp of launch 1. Its cursor is about to wrap. */
static inline struct recording start_warp(uint32_t track, uint32_t block, uint16_t warp, uint64_t time)
{
    static uint32_t visits;
    uint32_t cursor = 0xfffffffa | (++visits & 1);
    return (struct recording){{track, visits, block, 0, 1, (uint16_t)(track / CUOUT_SEATS_PER_SM), warp, clock_at(time),
                               timer_at(time), .cursor = cursor},
                              .cursor = cursor};
}

static inline uint32_t begin_at(struct recording *warp, uint64_t time, uint32_t site, uint32_t value)
{
    cuout_event event = {clock_at(time), site << CUOUT_EVENT_SITE_SHIFT | (warp->cursor & CUOUT_EVENT_CURSOR_BITS),
                         value};
    assert_true(cuo_buffer_append(&warp->events, &event, sizeof event));
    return (warp->cursor += CUOUT_CURSOR_STEP) - CUOUT_CURSOR_STEP;
}

static inline void end_at(struct recording *warp, uint64_t time, uint32_t token)
{
    begin_at(warp, time, CUOUT_SPAN_END, token);
}

static inline void span_at(struct recording *warp, uint64_t start, uint64_t stop, uint32_t site, uint32_t value)
{
    end_at(warp, stop, begin_at(warp, start, site, value));
}

/* Writes the events so far. */
static inline void put_warp(struct recording *warp)
{
    begin_block();
    put_field(FIELD_VISIT, &warp->stored, sizeof warp->stored, warp->events.bytes, warp->events.size);
    cuo_buffer_free(&warp->events);
    warp->stored.cursor = warp->cursor;
    warp->stored.lost = 0;
}

/* Overwrites the events since the last put_warp. */
static inline void lose_events(struct recording *warp)
{
    warp->stored.lost += (uint32_t)(warp->events.size / sizeof(cuout_event));
    warp->stored.cursor = warp->cursor;
    warp->events.size = 0;
}

static inline void end_warp(struct recording *warp, uint64_t time)
{
    warp->stored.end_clock = clock_at(time);
    warp->stored.end_time = timer_at(time);
    put_warp(warp);
}

static inline void put_note(const struct recording *warp, uint64_t time, uint32_t round)
{
    const struct stored_visit *visit = &warp->stored;
    struct stored_note note = {
        NOTE_SITE, 1, visit->block_x, 0, visit->launch, visit->multiprocessor, visit->warp, EPOCH + time, {round}};
    begin_block();
    put_field(FIELD_NOTE, &note, sizeof note, NULL, 0);
}

/* Writes a message whose own time is 3 ms late, as a real one's can be. */
static inline void put_message(const struct recording *warp, uint64_t time, const char *text)
{
    const char *strings[CUOUT_DEFINE_NUMBERS] = {"", "", "", "", ""};
    struct origin origin = {cuo_site_define(strings, 1, 0),
                            EPOCH + OFFSET + time + 3000000,
                            EPOCH + time,
                            (uint64_t)warp->stored.launch,
                            .lanes = 1,
                            .level = CUOUT_INFO,
                            .first_thread = warp->stored.warp * 32u,
                            .block = {warp->stored.block_x},
                            .multiprocessor = warp->stored.multiprocessor,
                            .ring_id = job.context.context,
                            .device = job.context.device};
    struct rendered_buffer rendered = {0};
    struct entry entry = cuo_entry_of_line(text, &origin);
    assert_true(cuo_capture_encoder.add_entry(&(struct style){.rank = job.rank}, &entry, &rendered));
    write_blocks(&rendered.text);
    cuo_rendered_free(&rendered);
}

#endif
