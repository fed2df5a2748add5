/* Starts cuout when it is first needed, and keeps it running while a public call is inside. */
#ifndef CUO_API_RUNTIME_H
#define CUO_API_RUNTIME_H

#include "config/settings.h"
#include "output/table.h"

/* Starts cuout if need be, and keeps it from stopping until cuo_leave. Waits for a start or a stop. Returns 0 or an
 * error. */
int cuo_enter(void);
/* Like cuo_enter, but also gets in while a shutdown waits for CUDA, which can be printing through the tap. */
int cuo_enter_to_print(void);
/* Like cuo_enter_to_print, but returns false in place of starting cuout. */
bool cuo_enter_if_running(void);
void cuo_leave(void);

/* Between cuo_enter and cuo_leave, with no other lock: lets the thread be cancelled. cuout can stop meanwhile. */
void cuo_allow_cancel(void);

/* Like cuo_enter, and also keeps one output from being freed until cuo_leave_output. */
int cuo_enter_output(cuout_output *named, struct output **out);
/* Like cuo_enter_output, but gets in as cuo_enter_to_print does. */
int cuo_enter_output_to_print(cuout_output *named, struct output **out);
void cuo_leave_output(struct output *out);

/* Returns the settings, which do not change while cuout runs. */
const struct settings *cuo_settings(void);

/* Registers cuout's handlers for an exit and a fork. */
void cuo_hook_into_process(void);

#endif
