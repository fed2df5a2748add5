/* Shows the process's notes when something has gone wrong. Nothing here calls CUDA. */
#ifndef CUO_RECORDER_REPORTS_H
#define CUO_RECORDER_REPORTS_H

#include <stdbool.h>

enum report_reason { AFTER_HOST_ASSERT, AFTER_DEVICE_ASSERT, AFTER_FAULT, AFTER_TIMEOUT };

/*
 * Queues a brief report of the notes as diagnostics, if there are any notes. An assert and its fault give one report.
 * Takes the outputs' lock. Returns true if it has reported.
 */
bool cuo_report_notes(enum report_reason reason);

#endif
