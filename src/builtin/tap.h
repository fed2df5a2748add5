/* Takes the text that the driver itself writes. For one thread at a time, once the driver is loaded. */
#ifndef CUO_TAP_H
#define CUO_TAP_H

#include "builtin/report.h"

struct tap {
    cuout_output *out; /* or NULL for the default */
    uint32_t output;   /* its id */
    bool takes_asserts;
    bool flushes; /* whenever the driver does */
    bool warns;   /* see cuo_report_tapped */
};

/* Starts it, or changes it. */
int cuo_tap_start(struct tap tap);
void cuo_tap_stop(void);

#endif
