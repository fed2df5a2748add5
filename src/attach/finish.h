/* Puts an output's end into a stream. */
#ifndef CUO_ATTACH_FINISH_H
#define CUO_ATTACH_FINISH_H

#include "cuda/context.h"
#include "output/output.h"

/* Makes the output end after the work that is in `stream` now. Does not wait for that work. Returns 0 or an error. */
int cuo_finish_in_stream(struct output *out, CUcontext handle, CUstream stream);

/* Frees the event that an output's finish has left, if any. */
void cuo_finish_event_destroy(struct finish_event finish);
/* Destroys the event of every open output, at a shutdown. */
void cuo_finish_events_destroy_all(void);

#endif
