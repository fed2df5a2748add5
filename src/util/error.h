/* The calling thread's last error. */
#ifndef CUO_UTIL_ERROR_H
#define CUO_UTIL_ERROR_H

#include <cuout.h>

enum { CUO_ERROR_BYTES = 1024 };

/*
 * Sets the last error to "cuout: " and the formatted text, with its control characters escaped. The arguments may point
 * into the current last error.
 */
void cuo_set_error(const char *format, ...) CUOUT_DETAIL_LIKE_PRINTF(1);

/* Sets the last error, and evaluates to `status`. */
#define cuo_fail(status, ...) (cuo_set_error(__VA_ARGS__), status)
#define cuo_out_of_memory() cuo_fail(CUOUT_ERR_MEMORY, "out of memory")

/* Returns the last error without its "cuout: ". */
const char *cuo_error_text(void);

/* The first of several failures, kept while later steps run. It starts zeroed. */
struct saved_error {
    int status;
    char text[CUO_ERROR_BYTES];
};

/* Saves `status` and the last error's text, unless `status` is CUOUT_OK or a failure is already saved. */
void cuo_error_keep_first(struct saved_error *saved, int status);

/* Makes the saved failure the last error, and returns its status. Returns CUOUT_OK if none was saved. */
int cuo_error_restore(const struct saved_error *saved);

#endif
