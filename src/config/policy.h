/* An output's options, once they are checked and have their defaults. */
#ifndef CUO_CONFIG_POLICY_H
#define CUO_CONFIG_POLICY_H

#include "encode/encoder.h"
#include "os/os.h"
#include "util/error.h"

#define CUO_MAX_SORT_BYTES (UINT64_C(512) << 30)

struct policy {
    bool drops; /* when its backlog is full, in place of making kernels wait */
    bool appends;
    uint64_t timeout; /* how long its sink may make no progress, or CUO_NEVER */
    bool has_default_timeout;
    size_t backlog_bytes, memory_bytes, record_bytes;
    int color;              /* a cuout_color */
    bool is_from_variables; /* the user chose the options, and not the program */
    struct style style;
    cuout_rule rule; /* its filter */
};

/*
 * Checks `options`, which may be NULL, and fills in `policy`. `path` is NULL for an output that has none. An output
 * that the program itself can block, such as a callback, gets a timeout by default. Returns 0 or CUOUT_ERR_INVALID.
 */
int cuo_policy_read(struct policy *policy, const cuout_options *options, bool program_can_block, const char *path);

/* Converts an option in milliseconds, where zero means `otherwise` and a negative number CUO_NEVER. */
static inline uint64_t cuo_duration(int milliseconds, int otherwise)
{
    milliseconds = milliseconds ? milliseconds : otherwise;
    return milliseconds < 0 ? CUO_NEVER : (uint64_t)milliseconds * CUO_MS;
}

#endif
