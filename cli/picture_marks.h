/* A picture's messages and notes, as marks on the rows of their warps. */
#ifndef CLI_PICTURE_MARKS_H
#define CLI_PICTURE_MARKS_H

#include "inputs.h"
#include "rows.h"
#include "table.h"

struct marks {
    struct table table;
    bool has_messages, has_notes;
    uint64_t left_out; /* of those in the window: their warps have no row in the picture */
};

/*
 * Collects the notes, and the messages that `inputs` has left. `tops` has the y of each row, from any origin, or zero
 * if the row is not drawn.
 */
void collect_marks(struct marks *marks, struct inputs *inputs, const struct rows *rows, struct window window,
                   const size_t *tops);

/* Draws the marks, with `y` added to each row's top, and frees them. */
void draw_marks(struct marks *marks, size_t y);

/* Opens a mark's element, which the caller closes with </path>. */
void begin_mark(bool is_note, bool is_error, double x, size_t y);

#endif
