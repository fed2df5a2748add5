/* What goes before each message of a text output, from a pattern such as "{level} {file}:{line}: ". */
#ifndef CUO_ENCODE_PREFIX_H
#define CUO_ENCODE_PREFIX_H

#include "render/rendered.h"

enum { CUO_MAX_PREFIX_BYTES = 255 };

/* What stands for CUOUT_DEFAULT_PREFIX before text of the built-in printf, which has no file, line or level. */
#define CUO_KERNEL_PREFIX "[{time} {function} block {block} thread {thread}] "

/* A parsed pattern, with each field as a NUL and then its number. It owns no memory. */
struct prefix {
    char code[CUO_MAX_PREFIX_BYTES];
    uint8_t size;
    bool coloured;
};

/* Parses a pattern, leaving `coloured` alone. Returns 0, or CUOUT_ERR_INVALID with an error that starts with `source`.
 */
int cuo_prefix_parse(struct prefix *prefix, struct span pattern, const char *source);

/* Appends the prefix for an entry. Returns false if there is no memory. */
bool cuo_prefix_put(const struct prefix *prefix, const struct entry *entry, struct buffer *to);

/* Follows an output's text, to notice a prefix in the middle of a line. Starts zeroed. */
struct line_watch {
    bool is_mid_line, has_noticed;
};

/* Takes the output's next buffer. Returns true for the first that puts a prefix in the middle of a line. */
bool cuo_prefix_first_cuts_line(struct line_watch *watch, const struct rendered_buffer *rendered);

/* Decides whether to use colour, by a cuout_color and by NO_COLOR and TERM. */
bool cuo_wants_colour(int color, bool on_terminal);

#endif
