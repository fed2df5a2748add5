/* A context's table of notes. It lasts as long as the context, since sites and running warps hold addresses in it. */
#ifndef CUO_RECORDER_DEVICE_NOTES_H
#define CUO_RECORDER_DEVICE_NOTES_H

#include "config/settings.h"
#include "cuda/context.h"
#include "recorder/collector.h"

/* Starts zeroed. */
struct device_notes {
    CUdeviceptr control; /* its cuout_notes_control, or zero if it has none */
    struct own_table table;
    struct watch watch;
};

/*
 * Makes the table. Needs cuo_context_enter. Returns 0, or an error for the caller to report. After CUOUT_ERR_IO there
 * is a table too, which only this process can read.
 */
int cuo_device_notes_create(struct device_notes *notes, struct context *context,
                            const struct recorder_settings *settings);

#endif
