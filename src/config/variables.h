/* Settings as people type them, in CUOUT_ variables. */
#ifndef CUO_CONFIG_VARIABLES_H
#define CUO_CONFIG_VARIABLES_H

#include "config/settings.h"

/* What was typed, in the structs that a program would have passed. It points into itself, so it must not be copied. */
struct parsed_options {
    cuout_config config;
    cuout_options options;
    struct recorder_settings recorders; /* zero where a variable is not set */
    bool to_debugger;
    FILE *stream; /* NULL if the output is `path` */
    char path[CUO_PATH_BYTES];
    char prefix[CUO_MAX_PREFIX_BYTES + 1];
};

/* Parses every CUOUT_ variable that is set. Returns 0, or CUOUT_ERR_INVALID for the first wrong one. */
int cuo_variables_read(struct parsed_options *parsed);
/* Removes those variables from the environment. */
void cuo_variables_clear(void);

/* Parses `text` as the value of `variable`. Returns 0, or CUOUT_ERR_INVALID with an error that names `source`. */
int cuo_parse_option(struct parsed_options *parsed, const char *variable, const char *text, const char *source);

/*
 * Returns true if `text` is a valid value of `variable` but probably a mistake, and then sets the error to a warning
 * that names `source`. Release 0.1 took such values, so they must stop nothing. `text` can be NULL.
 */
bool cuo_is_doubtful_option(const char *variable, const char *text, const char *source);
/* Finds the next variable from *index on for which cuo_is_doubtful_option is true. Returns false if there is none. */
bool cuo_find_doubtful_value(size_t *index);

/* Returns the name of each variable that cuo_variables_read parses, from index 0 on, and NULL just after the last. */
const char *cuo_variable_name(size_t index);

#endif
