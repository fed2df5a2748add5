/* The parts of a picture that do not depend on its spans: text, styles and the time axis. */
#ifndef CLI_SVG_H
#define CLI_SVG_H

#include "spans.h"

#define MICRO "\xc2\xb5"

/* Each name up to this many has a colour of its own, as class c0 and so on. The others share the next class. */
enum { COLOURS = 24 };

/* The picture's width, and where its time axis lies, in pixels. */
enum { PICTURE_WIDTH = 1120, MARGIN = 16, PLOT_LEFT = 150, PLOT_WIDTH = PICTURE_WIDTH - MARGIN - PLOT_LEFT };

/* Opens the picture, with the styles of the first `colours` colours. */
void begin_svg(size_t height, size_t colours);

/* Prints any bytes as XML text, which is cut at `most` characters. */
void show_xml(struct span text, size_t most);

static inline struct span span_of_text(const char *text)
{
    return (struct span){text, strlen(text)};
}

/* Returns the x of a time, which is clamped to the window. */
static inline double x_of(struct window window, uint64_t time)
{
    time = time < window.from ? window.from : time > window.until ? window.until : time;
    return PLOT_LEFT + PLOT_WIDTH * ((double)(time - window.from) / (double)(window.until - window.from));
}

/* Draws grid lines from `top` to `bottom`, each with its time since `zero` above and below it. */
void draw_axis(struct window window, uint64_t zero, size_t top, size_t bottom);

#endif
