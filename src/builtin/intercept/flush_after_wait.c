/* Each hook's dirty flag says whether a kernel has printed, so that a quiet program's waits need no flush. */
#include "builtin/intercept/flush_after_wait.h"

#include "builtin/hook/hooks.h"
#include "cuda/faults.h"

static bool any_hook_is_dirty(void)
{
    for (struct hook *hook = cuo_hooks(); hook; hook = hook->next)
        if (cuo_load(&hook->mailbox) && cuo_load(&hook->mailbox->dirty))
            return true;
    return false;
}

void cuo_flush_after_wait(CUresult result, bool certain)
{
    static unsigned
        flushing; /* threads that have cleared the dirty flags and are still flushing; others must flush too */
    static bool owes_flush;       /* libcuout refused the last flush, since the wait was its own */
    static bool owes_sorted_text; /* the last flush was after a wait that was not certain */
    static bool had_fault;
    bool faulted = cuo_is_fault(result);
    if (result == CUDA_ERROR_NOT_READY ||
        !(any_hook_is_dirty() || cuo_load(&flushing) || cuo_load(&owes_flush) ||
          (certain && cuo_load(&owes_sorted_text)) || (faulted && !cuo_exchange(&had_fault, true))))
        return;
    cuo_add(&flushing, 1);
    cuo_store(&owes_flush, false);
    cuo_store(&owes_sorted_text, !certain);
    for (struct hook *hook = cuo_hooks(); hook; hook = hook->next)
        if (cuo_load(&hook->mailbox))
            (void)cuo_exchange(&hook->mailbox->dirty, 0);
    if (cuout_detail_after_wait(faulted   ? CUOUT_HAS_FAULTED
                                : certain ? CUOUT_HAS_WAITED
                                          : CUOUT_MAY_HAVE_WAITED) == CUOUT_ERR_STATE)
        cuo_store(&owes_flush, true);
    cuo_add(&flushing, -1u);
}
