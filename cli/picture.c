/* Chooses a picture's times, rows and colours, and draws its title, legend and footnotes around the rows. */
#include "picture.h"

#include "complain.h"
#include "os/os.h"
#include "picture_marks.h"
#include "picture_row.h"
#include "show.h"

enum { DEFAULT_ROWS = 32, MOST_TOOLTIPS = 1500, NAME_SHOWN = 40 };
enum { ROW_GAP = 3, BLOCK_GAP = 4, HEADING_HEIGHT = 22, LINE_HEIGHT = 18, LEGEND_TOP = 40 }; /* in pixels */

/* How much a row deserves its place. */
struct claim {
    enum { UNFINISHED, BESIDE_UNFINISHED, ORDINARY } kind;
    uint64_t order; /* when its group first stopped, or for an ordinary row its group's place in its context */
    size_t group, row;
};

struct picture {
    struct canvas canvas;
    struct marks marks;
    size_t *tops; /* of each row, from the top of the plot; zero if it is left out */
    size_t plot_height, colour_count;
    size_t candidates, shown, unfinished, unfinished_shown; /* rows */
    int32_t first_launch, last_launch;                      /* of the rows that are shown */
    bool has_launch;
};

/* The picture stops a little after the last event, so that unfinished spans show, however long a hang has lasted. */
static struct window choose_window(const struct request *request, const struct timeline *timeline)
{
    struct window window = window_of(request, timeline);
    window.from = window.from ? window.from : timeline->zero;
    uint64_t last = timeline->recorded.last > window.from ? timeline->recorded.last : timeline->end;
    if (window.until == CUO_NEVER)
        window.until = last + (last - window.from) / (timeline->unfinished_count ? 10 : 100);
    window.until = window.until > window.from ? window.until : window.from + 100;
    return window;
}

/* Returns false if a row has nothing in the window. Sets `*stuck_at` to its last unfinished span's start, if any. */
static bool survey_row(const struct canvas *canvas, const struct row *row, uint64_t *stuck_at)
{
    bool has_any = false;
    for (size_t i = 0; i < row->count; i++) {
        const struct visit *visit = canvas->rows->by_row[row->first + i]->visit;
        if (!visit || !is_in_window(canvas->window, visit->start, visit->stop))
            continue;
        has_any = true;
        CUO_EACH_SPAN (span, canvas->rows->timeline, visit)
            if (span->state == SPAN_UNFINISHED && cuo_span_start(visit, span) <= canvas->window.until)
                *stuck_at = cuo_span_start(visit, span);
    }
    return has_any;
}

static int strongest_first(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    return a->kind != b->kind     ? ORDER(a->kind, b->kind)
           : a->order != b->order ? ORDER(a->order, b->order)
                                  : ORDER(a->row, b->row);
}

/* Marks the rows that have a note in the window, in `tops`. */
static void find_notes(struct picture *picture)
{
    const struct timeline *timeline = picture->canvas.rows->timeline;
    for (size_t i = 0; i < timeline->notes.count; i++) {
        const struct timeline_note *note = cuo_note_at(timeline, i);
        uint64_t time = cuo_wall_time_of(cuo_context_at(timeline, note->place.context), note->device_time);
        picture->tops[row_of_note(picture->canvas.rows, note)] |= is_in_window(picture->canvas.window, time, time);
    }
}

/* Lists the claims of the group that starts at row `first`. Returns the row after it. */
static size_t claim_group(struct picture *picture, struct claim *claims, size_t first, uint64_t ordinal)
{
    const struct rows *rows = picture->canvas.rows;
    size_t next = first, first_claim = picture->candidates;
    uint64_t earliest = CUO_NEVER;
    do {
        uint64_t stuck_at = CUO_NEVER;
        if (survey_row(&picture->canvas, &rows->all[next], &stuck_at) || picture->tops[next])
            claims[picture->candidates++] =
                (struct claim){stuck_at == CUO_NEVER ? ORDINARY : UNFINISHED, ordinal, first, next};
        picture->tops[next] = 0;
        picture->unfinished += stuck_at != CUO_NEVER;
        earliest = stuck_at < earliest ? stuck_at : earliest;
    } while (++next < rows->count && !rows->all[next].starts_group);
    for (size_t i = first_claim; earliest != CUO_NEVER && i < picture->candidates; i++) {
        claims[i].kind = claims[i].kind == ORDINARY ? BESIDE_UNFINISHED : UNFINISHED;
        claims[i].order = earliest;
    }
    return next;
}

/* Sets the top of each chosen row to 1. Contexts take turns, so that every rank has its part. */
static void choose_rows(struct picture *picture, size_t most)
{
    const struct rows *rows = picture->canvas.rows;
    struct claim *claims = calloc(rows->count + 1, sizeof *claims);
    need_memory(claims);
    if (!cuo_visit_count(rows->timeline)) /* or the notes of warps that were not chosen would crowd out the spans */
        find_notes(picture);
    for (size_t first = 0, ordinal = 0; first < rows->count;) {
        size_t before = picture->candidates;
        ordinal = first && rows->all[first - 1].place.context == rows->all[first].place.context ? ordinal : 0;
        first = claim_group(picture, claims, first, ordinal);
        ordinal += picture->candidates > before;
    }
    qsort(claims, picture->candidates, sizeof *claims, strongest_first);
    size_t count = most < picture->candidates ? most : picture->candidates, whole = count;
    while (whole && count < picture->candidates && claims[whole - 1].kind == ORDINARY &&
           claims[whole - 1].group == claims[count].group)
        whole--;
    picture->shown = 2 * whole >= count ? whole : count; /* half a multiprocessor would mislead */
    for (size_t i = 0; i < picture->shown; i++) {
        picture->tops[claims[i].row] = 1;
        picture->unfinished_shown += claims[i].kind == UNFINISHED;
    }
    free(claims);
}

static void give_colour(struct picture *picture, uint16_t label)
{
    struct canvas *canvas = &picture->canvas;
    const char *name = cuo_label_at(canvas->rows->timeline, label)->name;
    size_t colour = 0;
    while (colour < COLOURS && colour < picture->colour_count && strcmp(canvas->names[colour], name) != 0)
        colour++;
    if (colour == picture->colour_count)
        canvas->names[picture->colour_count++] = colour < COLOURS ? name : "other names";
    canvas->colours[label] = (uint8_t)colour;
}

static void see_launch(struct picture *picture, const struct warp_place *place)
{
    if (cuo_context_at(picture->canvas.rows->timeline, place->context)->key.device < 0)
        return;
    if (!picture->has_launch || place->launch < picture->first_launch)
        picture->first_launch = place->launch;
    if (!picture->has_launch || place->launch > picture->last_launch)
        picture->last_launch = place->launch;
    picture->has_launch = true;
}

static bool is_same_group(const struct row *a, const struct row *b)
{
    return a && a->place.context == b->place.context && a->place.multiprocessor == b->place.multiprocessor;
}

/* Gives the chosen rows their places and colours, and decides how wide a span must be for its own tooltip. */
static void measure_rows(struct picture *picture)
{
    struct canvas *canvas = &picture->canvas;
    size_t widths[PLOT_WIDTH + 1] = {0}, y = 0, least = PLOT_WIDTH + 1;
    const struct row *previous = NULL;
    for (size_t i = 0; i < canvas->rows->count; i++) {
        const struct row *row = &canvas->rows->all[i];
        if (!picture->tops[i])
            continue;
        if (!is_same_group(previous, row))
            y += HEADING_HEIGHT;
        else if (!row->is_shared &&
                 (row->place.block_x != previous->place.block_x || row->place.block_yz != previous->place.block_yz))
            y += BLOCK_GAP;
        picture->tops[i] = y;
        y += lay_out_lanes(canvas, row) * LANE_HEIGHT + ROW_GAP;
        previous = row;
        for (size_t n = 0; n < canvas->slices.count; n++) {
            const struct slice *slice = &canvas->slices.all[n];
            widths[(size_t)(x_of(canvas->window, drawn_stop(canvas, slice)) - x_of(canvas->window, slice->start))]++;
            if (canvas->colours[slice->span->label] == UINT8_MAX)
                give_colour(picture, slice->span->label);
            see_launch(picture, &slice->visit->place);
        }
    }
    picture->plot_height = y;
    for (size_t count = 0; least > 1 && (count += widths[least - 1]) <= MOST_TOOLTIPS;)
        least--;
    canvas->least_width = (double)least;
}

/* Walks along the legend's lines, and draws them if `draws`. Returns the y below them. */
static size_t lay_out_legend(const struct picture *picture, bool draws)
{
    enum { OPEN, MESSAGE, NOTE, SYMBOLS };
    static const char *const symbols[SYMBOLS] = {"unfinished", "message", "note"};
    const bool has_symbol[SYMBOLS] = {picture->unfinished_shown != 0, picture->marks.has_messages,
                                      picture->marks.has_notes};
    size_t x = MARGIN, y = LEGEND_TOP, colours = picture->colour_count;
    for (size_t i = 0; i < colours + SYMBOLS; i++) {
        if (i >= colours && !has_symbol[i - colours])
            continue;
        struct span name = span_of_text(i < colours ? picture->canvas.names[i] : symbols[i - colours]);
        size_t width = 30 + (name.size < NAME_SHOWN ? name.size : NAME_SHOWN) * 13 / 2;
        if (x + width > PICTURE_WIDTH) {
            x = MARGIN;
            y += LINE_HEIGHT;
        }
        x += width;
        if (!draws)
            continue;
        if (i > colours) {
            begin_mark(i == colours + NOTE, false, (double)(x - width + 6), y + (i == colours + MESSAGE ? 4 : 0));
            show("</path>");
        } else {
            show(i < colours ? "<rect class=\"key c%zu\"" : "<rect class=\"open\"", i);
            show(" x=\"%zu\" y=\"%zu\" width=\"12\" height=\"12\" rx=\"2\"/>", x - width, y);
        }
        show("<text x=\"%zu\" y=\"%zu\">", x - width + 17, y + 10);
        show_xml(name, NAME_SHOWN);
        show("</text>\n");
    }
    return y + LINE_HEIGHT;
}

static void draw_title(const struct picture *picture, const struct inputs *inputs)
{
    const char *program = "";
    for (size_t i = 0; !*program && i < inputs->request->file_count; i++)
        program = inputs->all[i].capture.program;
    for (const char *at = program; *at; at++)
        program = *at == '/' || *at == '\\' ? at + 1 : program;
    show("<text class=\"title\" x=\"%d\" y=\"27\">", MARGIN);
    show_xml(span_of_text(*program ? program : "cuout trace"), 2 * NAME_SHOWN);
    if (picture->has_launch)
        show(picture->first_launch == picture->last_launch ? ", launch %d" : ", launches %d to %d",
             picture->first_launch, picture->last_launch);
    show("</text>\n");
}

static void draw_rows(struct picture *picture, size_t top)
{
    const struct rows *rows = picture->canvas.rows;
    const struct row *previous = NULL;
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = &rows->all[i];
        size_t y = top + picture->tops[i];
        uint64_t stuck_at = CUO_NEVER;
        if (!picture->tops[i])
            continue;
        if (!is_same_group(previous, row))
            show("<text class=\"head\" x=\"%d\" y=\"%zu\">%s</text>\n", MARGIN, y - 6, name_of_group(rows, row).text);
        survey_row(&picture->canvas, row, &stuck_at);
        show("<text class=\"%s\" x=\"%d\" y=\"%zu\">%s</text>", stuck_at == CUO_NEVER ? "dim" : "bad", MARGIN, y + 10,
             name_of_row(rows, row).text);
        draw_row(&picture->canvas, row, y);
        previous = row;
    }
}

enum { MAX_FOOTNOTES = 5, FOOTNOTE_BYTES = 200 };

/* Says what the picture leaves out. Returns the number of lines. */
static size_t write_footnotes(const struct picture *picture, char lines[MAX_FOOTNOTES][FOOTNOTE_BYTES])
{
    const struct timeline_losses *losses = &picture->canvas.rows->timeline->losses;
    size_t count = 0;
    if (picture->shown < picture->candidates)
        snprintf(lines[count++], FOOTNOTE_BYTES,
                 "Shows %zu of %zu rows. Choose others with --block, --rank or --launch, or more with --top.",
                 picture->shown, picture->candidates);
    if (picture->unfinished_shown < picture->unfinished)
        snprintf(lines[count++], FOOTNOTE_BYTES, "Leaves out %zu of the %zu rows that have unfinished spans.",
                 picture->unfinished - picture->unfinished_shown, picture->unfinished);
    if (picture->marks.left_out)
        snprintf(lines[count++], FOOTNOTE_BYTES, "Leaves out %llu %s no row here.",
                 (unsigned long long)picture->marks.left_out,
                 picture->marks.left_out == 1 ? "message or note whose warp or thread has"
                                              : "messages and notes whose warps or threads have");
    if (picture->canvas.is_crowded)
        snprintf(lines[count++], FOOTNOTE_BYTES,
                 "Spans past a row's first %d lanes are drawn over each other in its last.", MAX_LANES - 1);
    if (losses->events || losses->visits || losses->trackless || losses->spans || losses->beyond)
        snprintf(lines[count++], FOOTNOTE_BYTES, "Some spans were lost. cuout stats says how many, and why.");
    return count;
}

static void explain_emptiness(const struct timeline *timeline)
{
    complain(
        timeline->has_blocks || timeline->recorded.first
            ? "the picture is empty, since no span or note passes the filters, --from, --until and --top"
            : "the picture is empty, since there are no spans or notes; record them with cuout_span or cuout_note, "
              "or write JSON to see the messages alone");
}

bool draw_picture(struct inputs *inputs, const struct rows *rows)
{
    const struct request *request = inputs->request;
    const struct timeline *timeline = rows->timeline;
    struct picture picture = {.canvas = {rows, .window = choose_window(request, timeline)}};
    struct canvas *canvas = &picture.canvas;
    char footnotes[MAX_FOOTNOTES][FOOTNOTE_BYTES];
    need_memory(picture.tops = calloc(rows->count + 1, sizeof *picture.tops));
    need_memory(canvas->colours = malloc(timeline->labels.count + 1));
    memset(canvas->colours, UINT8_MAX, timeline->labels.count + 1);
    choose_rows(&picture, request->has_top ? request->top : DEFAULT_ROWS);
    measure_rows(&picture);
    collect_marks(&picture.marks, inputs, rows, canvas->window, picture.tops);

    size_t top = lay_out_legend(&picture, false) + LINE_HEIGHT, bottom = top + picture.plot_height + ROW_GAP;
    size_t footnote_count = write_footnotes(&picture, footnotes);
    begin_svg(bottom + (footnote_count + 1) * LINE_HEIGHT + MARGIN / 2 + (footnote_count ? 4 : 0),
              picture.colour_count);
    draw_title(&picture, inputs);
    lay_out_legend(&picture, true);
    if (picture.shown)
        draw_axis(canvas->window, timeline->zero, top, bottom);
    draw_rows(&picture, top);
    draw_marks(&picture.marks, top);
    for (size_t i = 0; i < footnote_count; i++)
        show("<text class=\"dim\" x=\"%d\" y=\"%zu\">%s</text>\n", MARGIN, bottom + (i + 2) * LINE_HEIGHT - 2,
             footnotes[i]);
    show("</svg>\n");
    if (!picture.shown)
        explain_emptiness(timeline);
    free_slices(&canvas->slices);
    free(canvas->colours);
    free(picture.tops);
    return picture.shown;
}
