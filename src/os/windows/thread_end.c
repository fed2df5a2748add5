/* The calls of thread_end.h, for Windows. */
#include "os/thread_end.h"

#include "os/windows/win32.h"

uint32_t cuo_system_thread_id(void)
{
    return GetCurrentThreadId();
}

bool cuo_thread_end_make(struct thread_end *end)
{
    if (!end->is_made)
        end->is_made = (end->key = FlsAlloc(end->call)) != FLS_OUT_OF_INDEXES;
    return end->is_made;
}

bool cuo_thread_end_ask(const struct thread_end *end, void *argument)
{
    return FlsSetValue(end->key, argument);
}
