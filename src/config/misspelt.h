/* Hints for variables whose names are nearly cuout's. */
#ifndef CUO_CONFIG_MISSPELT_H
#define CUO_CONFIG_MISSPELT_H

#include <stdbool.h>
#include <stddef.h>

/* Finds the next variable from *index on that looks like a typo for one of cuout's. Returns true and sets the error. */
bool cuo_find_misspelt_variable(size_t *index);

#endif
