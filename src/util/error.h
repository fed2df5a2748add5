/* The calling thread's last error. */
#ifndef CUO_UTIL_ERROR_H
#define CUO_UTIL_ERROR_H

#include <cuout.h>

enum { CUO_ERROR_BYTES = 1024 };

/* Sets the text, after "cuout: ", and gives `status` back. The arguments may point into the present text. */
void cuo_set_error(const char *format, ...) CUOUT_DETAIL_LIKE_PRINTF(1);
#define cuo_fail(status, ...) (cuo_set_error(__VA_ARGS__), status)
#define cuo_out_of_memory() cuo_fail(CUOUT_ERR_MEMORY, "out of memory")

/* The text without its "cuout: ". */
const char *cuo_error_text(void);

/* The first of several failures, kept while later steps run. Starts zeroed. */
struct saved_error {
    int status;
    char text[CUO_ERROR_BYTES];
};

void cuo_error_keep_first(struct saved_error *saved, int status); /* takes the last error's text */
int cuo_error_restore(const struct saved_error *saved);

#endif
