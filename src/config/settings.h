/* The process's settings: the program's cuout_config, then the CUOUT_ variables, then the defaults. */
#ifndef CUO_CONFIG_SETTINGS_H
#define CUO_CONFIG_SETTINGS_H

#include "config/policy.h"

enum { CUO_MAX_WORKERS = 256, CUO_PATH_BYTES = 4096 };

/* The settings of the flight recorder and the timeline. */
struct recorder_settings {
    int notes_are_off;
    size_t notes_bytes; /* for each context */
    char notes_folder[CUO_PATH_BYTES];
    int timeline;          /* a cuout_timeline_mode */
    size_t timeline_bytes; /* for each context's events */
};

#define CUO_NOTES_FOLDER "/dev/shm"

struct settings {
    size_t ring_bytes; /* a power of two */
    int workers;
    int rank;                  /* of this process in its job, or -1 */
    uint64_t watchdog_wait;    /* how long a kernel under a display's watchdog may wait for a sink, or CUO_NEVER */
    bool kernels_are_replayed; /* Nsight Compute has started the process */
    cuout_error_callback on_error;
    void *on_error_user;
    struct recorder_settings recorders;

    /* The initial default output goes to the debugger, or else to `stream`, or if that is NULL to `path`. */
    bool to_debugger;
    FILE *stream;
    char path[CUO_PATH_BYTES];
    struct policy policy;
};

/* Returns 0 if `config` is valid or NULL, and else CUOUT_ERR_INVALID. */
int cuo_config_check(const cuout_config *config);
/* Fills in `settings`. Returns 0, or CUOUT_ERR_INVALID if `config` or a variable is wrong. */
int cuo_settings_read(struct settings *settings, const cuout_config *config);

#endif
