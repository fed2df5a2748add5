/* Explains a fault by the failed assert that caused it. */
#ifndef CUO_API_FAILURES_H
#define CUO_API_FAILURES_H

#include "util/error.h"

/* If `error` is CUDA's, which says nothing of its cause, adds the first failed assert to it. Needs the outputs' lock.
 */
void cuo_name_the_assert(struct saved_error *error);

#endif
