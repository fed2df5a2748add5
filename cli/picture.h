/* A trace as an SVG picture. */
#ifndef CLI_PICTURE_H
#define CLI_PICTURE_H

#include "inputs.h"
#include "rows.h"

/* Draws some of the rows, with the messages that `inputs` has left. Returns false if there is nothing to draw. */
bool draw_picture(struct inputs *inputs, const struct rows *rows);

#endif
