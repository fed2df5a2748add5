/* What the program learns of failed asserts and checks. */
#include "api/failures.h"

#include "api/exit.h"
#include "api/runtime.h"
#include "drain/drain.h"
#include "drain/first_failure.h"
#include "drain/flush.h"
#include "output/deliver.h"
#include "recorder/collector.h"
#include "recorder/reports.h"
#include "recorder/stored_notes.h"

enum { ABORT_STDERR_MS = 500 };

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

/* Returns true if a failed assert's message could have gone to this output and never be read. NULL is a closed one. */
static bool would_hide_it(const struct output *out)
{
    return !out || out == cuo_in_sink || out->losses.failure.status || out->losses.has_dropped ||
           !cuo_memory_check(out->sink) || !cuo_queue_check(out->sink);
}

static void report_unwritten(void)
{
    char line[CUO_ERROR_BYTES + 50];
    snprintf(line, sizeof line, "cuout: before the abort: %s\n", cuo_error_text());
    cuo_write_stderr_unless_stuck(line, ABORT_STDERR_MS);
}

void cuout_detail_abort(void)
{
    cuo_abort_begin();
    if (cuo_enter_if_running()) {
        cuo_collector_stop();
        cuo_collect();
        cuo_store_notes();
        cuo_lock_outputs();
        int status = cuo_flush_deferred(AT_END, cuo_deadline(CUO_ABORT_FLUSH_MS));
        struct saved_error error = {0};
        cuo_error_keep_first(&error, status);
        const cuout_message *failure = cuo_first_failure();
        bool is_unseen = failure && (status || would_hide_it(cuo_output_of(cuo_first_failures_output())));
        cuo_unlock_outputs();
        if (is_unseen)
            cuo_write_stderr_unless_stuck(failure->bytes, ABORT_STDERR_MS);
        if (cuo_error_restore(&error))
            report_unwritten();
        if (cuo_report_notes(AFTER_HOST_ASSERT)) {
            cuo_lock_outputs();
            cuo_await_diagnostics(CUOUT_OK, cuo_deadline(ABORT_STDERR_MS));
            cuo_unlock_outputs();
        }
    }
    abort();
}
