/* Counts what is rebound and what is left to the tap, and says once why text has come through the tap. */
#ifndef CUO_BUILTIN_BASE_REPORT_H
#define CUO_BUILTIN_BASE_REPORT_H

#include "os/os.h"

#include <cuout/builtin.h>
#include <cuout/detail/builtin.h>

/* Counts a module or library that has been rebound. */
void cuo_report_rebound(void);

/* Records a reason for using the tap. `why` is a clause. Only the first reason is kept, as a copy. */
void cuo_report_reason(const char *why);

/* Counts a module or library that is left to the tap, and records `why` as cuo_report_reason does. */
void cuo_report_left(const char *why);

/* Returns true once a reason for using the tap has been recorded. */
bool cuo_has_reason(void);

/* Counts a line that came through the tap. The first call with `warns` also issues a diagnostic with the reason. */
void cuo_report_tapped(bool warns);

/* Fills in the reason and the counts of `info`. */
void cuo_report_counts(cuout_builtin_info *info);

#endif
