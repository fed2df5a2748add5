/* Prints one difference, and the parts of it that the rest of the report shares. */
#ifndef CLI_DIFF_DESCRIBE_H
#define CLI_DIFF_DESCRIBE_H

#include "comparison.h"

extern const char *const side_names[SIDES];

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Prints a site's file, line and function, or a tensor's name. With `has_format` the start of its format follows. */
void show_source(const struct source_site *site, bool has_format);

/* Prints a message's rank, device, launch, block and thread. */
void show_place(const struct recording *run, struct message message);

/* Prints a message's text on one line, which it ends. */
void show_message(const struct recording *run, struct message message);

/* Prints a finding in full, from the middle of its first line. */
void show_finding(const struct comparison *comparison, const struct finding *finding);

#endif
