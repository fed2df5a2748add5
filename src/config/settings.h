/* Checks the program's configuration and options, and fills their gaps from CUOUT_ variables and the defaults. */
#ifndef CUO_CONFIG_SETTINGS_H
#define CUO_CONFIG_SETTINGS_H

#include "encode/style.h"
#include "os/os.h"
#include "util/error.h"

enum { CUO_MOST_WORKERS = 256, CUO_PATH_BYTES = 4096 };
#define CUO_MOST_SORT_BYTES (UINT64_C(512) << 30)

struct policy {
    bool drops, appends;
    bool captures;    /* its pages are a capture file's blocks, and its style is zeroed */
    uint64_t timeout; /* or CUO_NEVER */
    size_t backlog_bytes, memory_bytes, record_bytes;
    int color;
    struct style style;
    cuout_rule rule; /* but for its owner */
};

struct settings {
    size_t ring_bytes;
    int workers, rank;
    uint64_t watchdog_wait;
    cuout_error_callback on_error;
    void *on_error_user;

    /* The initial default output: the debugger, a stream, or else this path. */
    bool to_debugger;
    FILE *stream;
    char path[CUO_PATH_BYTES];
    struct policy policy;
};

int cuo_config_check(const cuout_config *config);
int cuo_settings_read(struct settings *settings, const cuout_config *config);
/* `path` is NULL for an output that has none. */
int cuo_policy_read(struct policy *policy, const cuout_options *options, bool program_can_block, const char *path);

/* A public struct may be from an older or newer header. `least` is its size in the first release. */
int cuo_check_size(size_t given, size_t least, const char *type, const char *initialiser);

#define CUO_SIZE_THROUGH(Type, member) (offsetof(Type, member) + sizeof(((Type *)0)->member))

#endif
