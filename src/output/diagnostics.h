/*
 * What cuout has to say itself, on stderr or to the error callback. Diagnostics go through an output of their own, so
 * that neither a blocked stderr nor the program's callback can hold up the drain.
 */
#ifndef CUO_OUTPUT_DIAGNOSTICS_H
#define CUO_OUTPUT_DIAGNOSTICS_H

#include "output/output.h"

/* Returns that output, which is not in the table. life_cycle.c opens and closes it. */
struct output *cuo_diagnostics_output(void);

/* Sets memory aside for the next diagnostic. Returns false if there is none. */
bool cuo_diagnostics_prepare(void);

/* Queues a diagnostic. The caller must see to it that the same one is not queued over and over. */
void cuo_notify(int status, const char *format, ...) CUOUT_DETAIL_LIKE_PRINTF(2);

/* Keeps the thread's last error for the next flush or sync to return, unless an earlier one is waiting. */
void cuo_defer_error(int status);
/* Queues the thread's last error as a diagnostic, and also defers it. */
void cuo_notify_and_defer(int status);
bool cuo_has_deferred_error(void);
/* Returns the deferred error, or 0, and forgets it. */
int cuo_take_deferred_error(void);
void cuo_forget_deferred_error(void);

#endif
