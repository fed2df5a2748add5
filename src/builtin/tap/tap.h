/* The tap takes the text that the driver itself writes. One thread at a time may start or stop it. */
#ifndef CUO_BUILTIN_TAP_TAP_H
#define CUO_BUILTIN_TAP_TAP_H

#include "builtin/base/report.h"

struct tap {
    cuout_output *out;  /* where the text goes, or NULL for the default output */
    uint32_t output;    /* the id of `out` */
    bool takes_asserts; /* the driver's stderr is tapped too */
    bool flushes;       /* the outputs are flushed whenever the driver flushes */
    bool warns;         /* the first tapped line brings a diagnostic */
};

/* Starts the tap, or changes its settings. The driver must be loaded. Returns 0 or CUOUT_ERR_CUDA. */
int cuo_tap_start(struct tap tap);

/* Gives the driver its own stdout and stderr back, and passes on the text that the tap still holds. */
void cuo_tap_stop(void);

#endif
