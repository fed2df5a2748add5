/* Brings notes and spans out at the moments when they matter: a wait for kernels, and the exit. */
#ifndef CUO_ATTACH_RECORDED_H
#define CUO_ATTACH_RECORDED_H

/* Call this after a wait for kernels, with its status and timeout. Queues the spans, and reports the notes after a
 * timeout. */
void cuo_recorded_after_wait(int status, int timeout_ms);

/* For an exit while cuout runs: looks for a fault that nobody has seen, and queues the last spans and notes. */
void cuo_recorded_at_exit(void);

/* For any exit: removes the notes file, unless a kernel has faulted or is still hung, or may have faulted. */
void cuo_recorded_end_file(void);

#endif
