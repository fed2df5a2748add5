/* Marks that would touch become one, whose tooltip has the last of their texts. */
#include "picture_marks.h"

#include "complain.h"
#include "show.h"
#include "svg.h"

enum { MARK_WIDTH = 7, TEXT_KEPT = 120 };

struct mark {
    struct key key; /* `rank` is whether it is a note, and the words are its row's top and its column */
    double x;
    uint64_t time, count;
    bool is_error;
    size_t size;
    char text[4 * TEXT_KEPT + 4];
};

/* Returns the mark that needs the new text, or NULL if it has a later one or is left out. */
static struct mark *add_mark(struct marks *marks, bool is_note, struct window window, uint64_t time, size_t top,
                             uint64_t count, bool is_error)
{
    if (!is_in_window(window, time, time))
        return NULL;
    double x = x_of(window, time);
    struct mark *mark = top ? find_row(&marks->table, (struct key){is_note, 0, {top, (uint64_t)x / MARK_WIDTH}}) : NULL;
    marks->left_out += mark ? 0 : count;
    if (!mark)
        return NULL;
    *(is_note ? &marks->has_notes : &marks->has_messages) = true;
    mark->count += count;
    if (mark->is_error != is_error ? mark->is_error : time < mark->time)
        return NULL;
    mark->x = x;
    mark->time = time;
    mark->is_error = is_error;
    return mark;
}

static void keep_text(struct mark *mark, struct span text)
{
    text.size -= text.size && text.bytes[text.size - 1] == '\n';
    memcpy(mark->text, text.bytes, mark->size = text.size < sizeof mark->text ? text.size : sizeof mark->text);
}

static void collect_messages(struct marks *marks, struct inputs *inputs, const struct rows *rows, struct window window,
                             const size_t *tops)
{
    struct renderer renderer = {0};
    struct rendered_buffer rendered = {.separate = true};
    for (const struct event *event; (event = next_event(inputs));) {
        if (event->kind == EVENT_SYNC)
            continue;
        struct origin origin = cuo_origin_of(&event->group);
        const struct timeline_context *context =
            cuo_context_of_message(rows->timeline, &inputs->current->capture, &origin);
        size_t row = row_of_message(rows, context, &origin);
        struct mark *mark =
            add_mark(marks, false, window, context ? cuo_wall_time_of(context, origin.device_time) : origin.time,
                     row < rows->count ? tops[row] : 0, event->group.count, origin.level == CUOUT_ERROR);
        struct rendered_cursor cursor = {0};
        struct entry entry;
        if (!mark)
            continue;
        need_memory(cuo_render_event(&renderer, event, &rendered) && cuo_rendered_next(&rendered, &cursor, &entry));
        keep_text(mark, cuo_is_record(origin.site) ? span_of_text("record") : entry.text);
    }
    cuo_rendered_free(&rendered);
    cuo_renderer_free(&renderer);
}

void collect_marks(struct marks *marks, struct inputs *inputs, const struct rows *rows, struct window window,
                   const size_t *tops)
{
    const struct timeline *timeline = rows->timeline;
    struct buffer text = {0};
    *marks = (struct marks){.table = {.row_bytes = sizeof(struct mark), .max_rows = 1 << 18}};
    for (size_t i = 0; i < timeline->notes.count; i++) {
        const struct timeline_note *note = cuo_note_at(timeline, i);
        uint64_t time = cuo_wall_time_of(cuo_context_at(timeline, note->place.context), note->device_time);
        struct mark *mark = add_mark(marks, true, window, time, tops[row_of_note(rows, note)], 1, false);
        if (!mark)
            continue;
        render_note(timeline, note, &text);
        keep_text(mark, cuo_span_of(&text));
    }
    cuo_buffer_free(&text);
    collect_messages(marks, inputs, rows, window, tops);
}

void begin_mark(bool is_note, bool is_error, double x, size_t y)
{
    show(is_note ? "<path class=\"note%s\" d=\"M%.1f %zum0 2l4 4-4 4-4-4z\">"
                 : "<path class=\"message%s\" d=\"M%.1f %zum0 5l-4-7h8z\">",
         is_error ? " error" : "", x, y);
}

void draw_marks(struct marks *marks, size_t y)
{
    for (size_t i = 0; i < marks->table.rows.count; i++) {
        const struct mark *mark = row_at(&marks->table, i);
        begin_mark(mark->key.rank, mark->is_error, mark->x, y + mark->key.words[0]);
        show("<title>");
        show_xml((struct span){mark->text, mark->size}, TEXT_KEPT);
        show(mark->count > 1 ? "\nand %llu more</title></path>\n" : "</title></path>\n",
             (unsigned long long)mark->count - 1);
    }
    cuo_hash_free(&marks->table.rows);
}
