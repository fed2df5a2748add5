/* Which of the driver's calls CUPTI tells cuout of. Each costs the program a little, so none is watched in vain. */
#ifndef CUO_WATCHING_H
#define CUO_WATCHING_H

#include "builtin/subscriber.h"

#include <stdbool.h>

enum { CUO_MAX_CALLS = 2048 };

/* The first three are watched for good once they are asked for. Launches come with kernels, and rest when they can. */
enum watched { WATCH_LOADS = 1, WATCH_KERNELS = 2, WATCH_WAITS = 4, WATCH_LAUNCHES = 8 };

/* Before any is watched. */
void cuo_watch_set_kind(CUpti_CallbackId id, enum watched kind);
void cuo_watch(unsigned kinds);

/* These three wake the watch on launches. After the first it never rests, so each entry that is seen has its exit. */
void cuo_watch_every_launch(void);
/* The program has got the handle of a printing kernel. A CUkernel serves every context, and a CUfunction one. */
void cuo_watch_for(CUfunction handle, bool serves_every_context);
void cuo_watch_new_context(void);

/* The handle has been prepared, and its later launches need nothing. */
void cuo_watch_done_with(CUfunction handle);
/* A context's printf buffer is as large as it will get. */
void cuo_watch_done_with_buffer(void);
/* At the end of each launch that is seen. */
void cuo_watch_pause_if_idle(void);

#endif
