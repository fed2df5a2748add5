/* What the program learns of failed asserts and checks. */
#include "api/failures.h"

#include "api/runtime.h"
#include "drain/drain.h"
#include "drain/first_failure.h"
#include "drain/flush.h"
#include "output/deliver.h"

void cuo_name_the_assert(struct saved_error *error)
{
    const cuout_message *failure = cuo_first_failure();
    if (error->status != CUOUT_ERR_CUDA || !failure || failure->kind != CUOUT_KIND_ASSERT)
        return;
    cuo_set_error("%.200s; it began with %.*s", error->text, failure->size < 700 ? (int)failure->size - 1 : 700,
                  failure->bytes);
    error->status = CUOUT_OK;
    cuo_error_keep_first(error, CUOUT_ERR_CUDA);
}

int cuout_get_failure(const cuout_message **failure)
{
    int status = failure ? cuo_enter() : cuo_fail(CUOUT_ERR_INVALID, "the place for the failure is NULL");
    if (status)
        return status;
    cuo_lock_outputs();
    cuo_drain_scan();
    *failure = cuo_first_failure();
    cuo_unlock_outputs();
    cuo_leave();
    return CUOUT_OK;
}

/* Returns true if a failed assert's message could have gone to this output and never be read. */
static bool would_hide_it(const struct output *out)
{
    return out == cuo_in_sink || out->losses.failure.status || out->losses.has_dropped ||
           !cuo_memory_check(out->sink) || !cuo_queue_check(out->sink);
}

void cuout_detail_abort(void)
{
    if (cuo_enter_if_running()) {
        cuo_lock_outputs();
        bool unseen = cuo_flush_deferred(AT_END, CUO_NEVER) || would_hide_it(cuo_default_output());
        const cuout_message *failure = cuo_first_failure();
        cuo_unlock_outputs();
        if (unseen && failure)
            cuo_write_stderr(failure->bytes);
    }
    abort();
}
