/* The public calls that read a capture file's spans. */
#include "config/struct_size.h"
#include "os/os.h"
#include "timeline/timeline.h"
#include "util/error.h"

enum { MAX_FILE_REPORTS = 32, MAX_REPORTS = MAX_FILE_REPORTS + 8 };

struct cuout_spans {
    struct timeline timeline;
    struct saved_error reports[MAX_REPORTS];
    size_t report_count, next_report;
    size_t next_visit;
    uint32_t next_span; /* of the visit before `next_visit` */
};

static void keep_loss(void *user, int status, const char *line)
{
    cuout_spans *spans = user;
    if (status && spans->report_count < MAX_REPORTS)
        cuo_error_keep_first(&spans->reports[spans->report_count++], cuo_fail(status, "%s", line));
}

static int read_capture(cuout_spans *spans, struct capture *capture)
{
    for (struct event event;;) {
        int status = cuo_capture_next(capture, &event);
        if (!status && !cuo_timeline_see_message(&spans->timeline, capture, &event))
            return cuo_out_of_memory();
        if (status && status != CUOUT_ERR_DAMAGED && status != CUOUT_ERR_VERSION)
            return status == CUOUT_END ? CUOUT_OK : status;
        if (status && spans->report_count < MAX_FILE_REPORTS)
            cuo_error_keep_first(&spans->reports[spans->report_count++], status);
    }
}

static int read_path(cuout_spans *spans, const char *path)
{
    struct capture capture = {.blocks.name = path, .take_timeline = cuo_timeline_take, .timeline = &spans->timeline};
    int error = cuo_file_open(path, &capture.blocks.fd);
    if (error)
        return cuo_fail(CUOUT_ERR_IO, "cannot open %.700s: %s", path, cuo_strerror(error));
    int status = read_capture(spans, &capture);
    cuo_file_close(capture.blocks.fd);
    cuo_capture_free(&capture);
    return status || cuo_timeline_finish(&spans->timeline) ? status : cuo_out_of_memory();
}

int cuout_spans_open(cuout_spans **spans, const char *path, size_t *count)
{
    if (!spans || !path)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s is NULL", spans ? "path" : "place for the spans");
    cuout_spans *fresh = *spans = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuo_out_of_memory();
    int status = read_path(fresh, path);
    if (count)
        *count = status ? 0 : fresh->timeline.span_count;
    if (status) {
        cuout_spans_close(fresh);
        *spans = NULL;
        return status;
    }
    cuo_timeline_report(&fresh->timeline, keep_loss, fresh);
    return CUOUT_OK;
}

static cuout_span_info info_of(const struct timeline *timeline, const struct visit *visit,
                               const struct timeline_span *span)
{
    const struct warp_place *place = &visit->place;
    const struct timeline_context *context = cuo_context_at(timeline, place->context);
    const struct timeline_label *label = cuo_label_at(timeline, span->label);
    uint64_t start = cuo_span_start(visit, span);
    bool is_finished = span->state == SPAN_FINISHED;
    return (cuout_span_info){.name = label->name,
                             .file = label->file,
                             .start_ns = start,
                             .duration_ns = cuo_span_stop(visit, span) - start,
                             .cycles = is_finished ? span->end - span->begin : 0,
                             .payload = cuo_span_payload(timeline, span),
                             .launch = place->launch,
                             .line = label->label ? (int)label->label->line : 0,
                             .rank = context->rank,
                             .device = context->key.device,
                             .multiprocessor = place->multiprocessor,
                             .block = {place->block_x, place->block_yz & 0xffff, place->block_yz >> 16},
                             .warp = place->warp,
                             .depth = span->depth,
                             .finished = is_finished};
}

int cuout_spans_read(cuout_spans *spans, cuout_span_info *buffer, size_t size, size_t capacity, size_t *count)
{
    if (count)
        *count = 0;
    if (!spans || !buffer || !count)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s is NULL",
                        !spans  ? "set of spans"
                        : count ? "buffer"
                                : "place for the count");
    if (size < CUO_SIZE_THROUGH(cuout_span_info, finished) || !capacity)
        return cuo_fail(CUOUT_ERR_INVALID,
                        "the buffer has room for %zu spans of %zu bytes; it needs at least one of "
                        "sizeof(cuout_span_info)",
                        capacity, size);
    if (spans->next_report < spans->report_count)
        return cuo_error_restore(&spans->reports[spans->next_report++]);
    const struct timeline *timeline = &spans->timeline;
    for (; *count < capacity; ++*count) {
        while (!spans->next_span && spans->next_visit < cuo_visit_count(timeline))
            spans->next_span = cuo_visit_at(timeline, spans->next_visit++)->first_span;
        const struct timeline_span *span = cuo_span_at(timeline, spans->next_span);
        if (!span)
            break;
        cuout_span_info info = info_of(timeline, cuo_visit_at(timeline, spans->next_visit - 1), span);
        memcpy(memset((char *)buffer + *count * size, 0, size), &info, size < sizeof info ? size : sizeof info);
        spans->next_span = span->next;
    }
    return *count ? CUOUT_OK : cuo_fail(CUOUT_END, "there are no more spans");
}

int cuout_spans_close(cuout_spans *spans)
{
    if (!spans)
        return cuo_fail(CUOUT_ERR_INVALID, "the set of spans is NULL");
    cuo_timeline_free(&spans->timeline);
    free(spans);
    return CUOUT_OK;
}
