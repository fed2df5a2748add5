/* Draws the spans of one row of a picture, in lanes. */
#ifndef CLI_PICTURE_ROW_H
#define CLI_PICTURE_ROW_H

#include "slices.h"
#include "svg.h"

enum { MAX_LANES = 8, LANE_HEIGHT = 13 };

/* What all the rows are drawn with. */
struct canvas {
    const struct rows *rows;
    struct window window;
    uint8_t *colours;               /* for each label's number */
    const char *names[COLOURS + 1]; /* for each colour */
    double least_width;             /* of a span that is drawn by itself, with its own tooltip */
    struct slices slices;
    bool is_crowded; /* some row needed more lanes than it has */
};

/* Lays out a row in the canvas's `slices`, with each slice's lane in its `depth`. Returns the number of lanes. */
uint32_t lay_out_lanes(struct canvas *canvas, const struct row *row);

/* Returns where a slice of the canvas stops in the picture. */
uint64_t drawn_stop(const struct canvas *canvas, const struct slice *slice);

/* Draws a row, whose top is at `y`. */
void draw_row(struct canvas *canvas, const struct row *row, size_t y);

#endif
