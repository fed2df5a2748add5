/* Counts what is rebound and what is not, and says once why text has come through the tap. */
#ifndef CUO_REPORT_H
#define CUO_REPORT_H

#include "os/os.h" /* for its macros alone: of libcuout, this library calls only what is exported */

#include <cuout/builtin.h>
#include <cuout/detail/builtin.h>

void cuo_report_rebound(void);
/* `why` is a clause. Only the earliest is kept, as a copy. */
void cuo_report_reason(const char *why);
void cuo_report_left(const char *why); /* also counts one image */
bool cuo_has_reason(void);

/* With `tells`, the first line brings a notice. */
void cuo_report_tapped(bool warns);
void cuo_report_counts(cuout_builtin_info *info);

#endif
