/*
 * A wide span is a rectangle with a tooltip. The others of each lane and colour are the dashes of one path, and of
 * those that are narrower than a pixel, each pixel shows the name that fills most of it. So a row's size is bounded.
 */
#include "picture_row.h"

#include "complain.h"
#include "show.h"

enum { CHARACTER_WIDTH = 6, MOST_UNFINISHED = 64 /* that are drawn by themselves in a row */ };

/* The dashes of one colour. */
struct dashes {
    struct buffer path;
    double from, to; /* of the dash that is still growing */
    double pen;      /* where the path has reached, in tenths of a pixel */
    size_t spans;
    uint64_t time;
};

struct lane {
    const struct canvas *canvas;
    size_t y;
    struct dashes dashes[COLOURS + 1];
    int pixel; /* in which narrow spans are being added up, or zero */
    double filled[COLOURS + 1];
    double drawn_to; /* by spans of at least a pixel */
};

uint64_t drawn_stop(const struct canvas *canvas, const struct slice *slice)
{
    return slice->span->state == SPAN_UNFINISHED && slice->visit->is_running ? canvas->window.until : slice->stop;
}

uint32_t lay_out_lanes(struct canvas *canvas, const struct row *row)
{
    struct slices *slices = &canvas->slices;
    uint32_t first_lanes[MAX_SHEETS + 2] = {0};
    lay_out_row(slices, canvas->rows, row, canvas->window, false);
    for (size_t i = 0; i < slices->count; i++)
        if (slices->all[i].depth >= first_lanes[slices->all[i].sheet + 1])
            first_lanes[slices->all[i].sheet + 1] = slices->all[i].depth + 1;
    for (size_t i = 1; i < MAX_SHEETS + 2; i++)
        first_lanes[i] += first_lanes[i - 1];
    for (size_t i = 0; i < slices->count; i++) {
        uint32_t lane = first_lanes[slices->all[i].sheet] + slices->all[i].depth;
        slices->all[i].depth = lane < MAX_LANES ? lane : MAX_LANES - 1;
    }
    uint32_t lanes = first_lanes[MAX_SHEETS + 1];
    canvas->is_crowded |= lanes > MAX_LANES;
    return lanes > MAX_LANES ? MAX_LANES : lanes ? lanes : 1;
}

static double in_tenths(double x)
{
    return (double)(long)(10 * x + 0.5); /* NOLINT(bugprone-incorrect-roundings): it is positive */
}

static void end_dash(struct dashes *dashes)
{
    char text[64];
    double from = in_tenths(dashes->from), to = in_tenths(dashes->to);
    if (to <= from)
        return;
    snprintf(text, sizeof text, "m%g 0h%g", (from - dashes->pen) / 10, (to - from) / 10);
    need_memory(cuo_buffer_append_text(&dashes->path, text));
    dashes->pen = to;
}

static void add_dash(struct dashes *dashes, double from, double to)
{
    if (from > dashes->to + 0.2) {
        end_dash(dashes);
        dashes->from = from;
    }
    dashes->to = to > dashes->to ? to : dashes->to;
}

/* Draws the narrow spans of the present pixel, up to `limit`, where a wider span begins. */
static void end_pixel(struct lane *lane, double limit)
{
    size_t most = 0;
    if (!lane->pixel)
        return;
    for (size_t i = 0; i <= COLOURS; i++)
        most = lane->filled[i] > lane->filled[most] ? i : most;
    add_dash(&lane->dashes[most], lane->drawn_to > lane->pixel ? lane->drawn_to : lane->pixel,
             limit < lane->pixel + 1 ? limit : lane->pixel + 1);
    memset(lane->filled, 0, sizeof lane->filled);
    lane->pixel = 0;
}

static void show_tooltip(const struct timeline *timeline, const struct slice *slice)
{
    const struct timeline_label *label = cuo_label_at(timeline, slice->span->label);
    const struct warp_place *place = &slice->visit->place;
    struct phrase payload = payload_of(timeline, slice->span);
    show("<title>");
    show_xml(span_of_text(label->name), SIZE_MAX);
    show(*payload.text ? " %s: " : ": ", payload.text);
    show("%s at %s\n%s",
         slice->span->state == SPAN_FINISHED ? name_of_duration(slice->stop - slice->start, MICRO).text
                                             : "unfinished, began",
         name_of_duration(slice->start - timeline->zero, MICRO).text, name_of_warp(timeline, place).text);
    if (cuo_context_at(timeline, place->context)->key.device >= 0)
        show(", launch %d", place->launch);
    show("</title>");
}

static void draw_span(const struct lane *lane, const struct slice *slice, double from, double to)
{
    const struct timeline *timeline = lane->canvas->rows->timeline;
    const char *name = cuo_label_at(timeline, slice->span->label)->name;
    double width = to - from < 2 ? (to - from < 1 ? 1 : to - from) : to - from - 0.5; /* a gap parts two spans */
    char box[96];
    snprintf(box, sizeof box, "x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\"", from, lane->y, width,
             LANE_HEIGHT - 1);
    show("<rect class=\"c%u\" %s>", lane->canvas->colours[slice->span->label], box);
    show_tooltip(timeline, slice);
    show("</rect>");
    if (slice->span->state == SPAN_UNFINISHED)
        show("<rect class=\"open\" %s/>", box);
    size_t room = width < 3 ? 0 : (size_t)(width - 3) / CHARACTER_WIDTH;
    if (room >= 8 || room >= strlen(name)) {
        show("<text x=\"%.1f\" y=\"%zu\">", from + 3, lane->y + 9);
        show_xml(span_of_text(name), room);
        show("</text>");
    }
    show("\n");
}

static void add_slice(struct lane *lane, const struct slice *slice, size_t *unfinished)
{
    const struct canvas *canvas = lane->canvas;
    double from = x_of(canvas->window, slice->start), to = x_of(canvas->window, drawn_stop(canvas, slice));
    size_t colour = canvas->colours[slice->span->label];
    bool is_alone =
        to - from >= canvas->least_width || (slice->span->state == SPAN_UNFINISHED && ++*unfinished <= MOST_UNFINISHED);
    if ((int)from != lane->pixel)
        end_pixel(lane, PICTURE_WIDTH);
    if (is_alone) {
        draw_span(lane, slice, from, to);
    } else {
        lane->dashes[colour].spans++;
        lane->dashes[colour].time += slice->stop - slice->start;
    }
    if (!is_alone && to - from < 1) {
        lane->pixel = (int)from;
        lane->filled[colour] += to - from + 1e-9;
        return;
    }
    end_pixel(lane, from);
    if (!is_alone)
        add_dash(&lane->dashes[colour], from, to);
    lane->drawn_to = to;
}

static void draw_dashes(struct lane *lane)
{
    end_pixel(lane, PICTURE_WIDTH);
    for (size_t i = 0; i <= COLOURS; i++) {
        struct dashes *dashes = &lane->dashes[i];
        end_dash(dashes);
        if (dashes->path.size) {
            show("<path class=\"c%zu\" d=\"M0 %zu%.*s\"><title>", i, lane->y + LANE_HEIGHT / 2, (int)dashes->path.size,
                 dashes->path.bytes);
            show_xml(span_of_text(lane->canvas->names[i]), SIZE_MAX);
            show(": %zu narrow span%s, %s in all</title></path>\n", dashes->spans, dashes->spans == 1 ? "" : "s",
                 name_of_duration(dashes->time, MICRO).text);
        }
        cuo_buffer_free(&dashes->path);
    }
}

/* Draws a band for as long as any of the row's warps lives. */
static void draw_lives(const struct canvas *canvas, const struct row *row, size_t y, size_t height)
{
    double from = 0, to = 0;
    for (size_t i = 0; i <= row->count; i++) {
        const struct visit *visit = i < row->count ? canvas->rows->by_row[row->first + i]->visit : NULL;
        if (i < row->count && (!visit || !is_in_window(canvas->window, visit->start, visit->stop)))
            continue;
        if (!visit || x_of(canvas->window, visit->start) > to + 1) {
            if (to > from)
                show("<rect class=\"life\" x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%zu\"/>", from, y, to - from,
                     height);
            from = visit ? x_of(canvas->window, visit->start) : 0;
        }
        double stop = !visit ? 0 : x_of(canvas->window, visit->is_running ? canvas->window.until : visit->stop);
        to = stop > to ? stop : to;
    }
}

void draw_row(struct canvas *canvas, const struct row *row, size_t y)
{
    size_t lanes = lay_out_lanes(canvas, row), unfinished = 0;
    draw_lives(canvas, row, y, lanes * LANE_HEIGHT - 1);
    show("<g class=\"spans\">\n");
    for (size_t number = 0; number < lanes; number++) {
        struct lane lane = {canvas, .y = y + number * LANE_HEIGHT};
        for (size_t i = 0; i < canvas->slices.count; i++)
            if (canvas->slices.all[i].depth == number)
                add_slice(&lane, &canvas->slices.all[i], &unfinished);
        draw_dashes(&lane);
    }
    show("</g>\n");
}
