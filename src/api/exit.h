/* What cuout does as the process ends. It waits for sinks, as host printf would, and for no kernel. */
#ifndef CUO_API_EXIT_H
#define CUO_API_EXIT_H

#include <stdbool.h>

/* Notes that the process is ending. Returns true the first time. */
bool cuo_exit_begin(void);
bool cuo_is_exiting(void);

/* Delivers what is published, and reports what was lost. `running` is whether the caller has entered the runtime. */
void cuo_exit_report(bool running);
/* Delivers what has been published since then. */
void cuo_exit_flush_again(void);

/* Notes that this thread has failed an assert, and will abort within CUO_ABORT_FLUSH_MS and a little more. */
enum { CUO_ABORT_FLUSH_MS = 20000 };
void cuo_abort_begin(void);
/* Gives another thread that has failed an assert its time to abort, so that the process does not exit with success. */
void cuo_exit_await_abort(void);

/* Sets whether full queues wait for their readers. Once the process is ending they never do. Needs the outputs' lock.
 */
void cuo_wait_for_readers(bool wait);

#endif
