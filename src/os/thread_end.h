/* A thread's id in the system, and a call at its end. */
#ifndef CUO_OS_THREAD_END_H
#define CUO_OS_THREAD_END_H

#include <stdbool.h>
#include <stdint.h>

/* Returns the id that a debugger shows for the calling thread. */
uint32_t cuo_system_thread_id(void);

/* Set `call`, and zero the rest. */
struct thread_end {
    void (*call)(void *);
    unsigned long key;
    bool is_made;
};

/* Prepares `end`, unless that has been done. Calls for one `end` must not overlap. Returns false on failure. */
bool cuo_thread_end_make(struct thread_end *end);

/* Arranges for `end->call(argument)` as the calling thread ends. A NULL `argument` undoes that. Returns false on
 * failure. */
bool cuo_thread_end_ask(const struct thread_end *end, void *argument);

#endif
