/* Settings as people type them, in CUOUT_ variables. */
#ifndef CUO_CONFIG_VARIABLES_H
#define CUO_CONFIG_VARIABLES_H

#include "config/settings.h"

/* What was typed, as a program would have given it. It points into itself, and so must not be copied. */
struct parsed_options {
    cuout_config config;
    cuout_options options;
    bool to_debugger;
    FILE *stream; /* or else the path */
    char path[CUO_PATH_BYTES];
    char prefix[CUO_MOST_PREFIX_BYTES + 1];
};

int cuo_variables_read(struct parsed_options *parsed);
void cuo_variables_clear(void); /* takes them out of the environment */

/* Takes `text` as the value of `variable`. A failure names `source` in its place, and says what is accepted. */
int cuo_parse_option(struct parsed_options *parsed, const char *variable, const char *text, const char *source);

/* Sets the last error, and gives true, for the next variable from *index on whose name looks like a slip for ours. */
bool cuo_find_misspelt_variable(size_t *index);

#endif
