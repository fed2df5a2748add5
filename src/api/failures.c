/* What the program learns of failed asserts and checks. */
#include "api/failures.h"

#include "api/runtime.h"
#include "drain/drain.h"
#include "drain/first_failure.h"
#include "drain/flush.h"
#include "os/timed_call.h"
#include "output/deliver.h"
#include "output/overflow.h"

enum { ABORT_FLUSH_MS = 20000, ABORT_STDERR_MS = 1000 };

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

struct last_words {
    const char *failure; /* or NULL */
    struct saved_error flush;
};

static int write_last_words(void *argument)
{
    const struct last_words *words = argument;
    if (words->failure)
        cuo_write_stderr(words->failure);
    if (words->flush.status) {
        cuo_set_error("before the abort: %.900s", words->flush.text);
        cuo_print_error();
    }
    return 0;
}

void cuout_detail_abort(void)
{
    cuo_overflow_begin_ending(ABORTING);
    if (cuo_enter_if_running()) {
        struct last_words words = {0};
        cuo_lock_outputs();
        cuo_error_keep_first(&words.flush, cuo_flush_deferred(AT_END, cuo_deadline(ABORT_FLUSH_MS)));
        if (cuo_first_failure() && (words.flush.status || would_hide_it(cuo_output_of(cuo_first_failures_output()))))
            words.failure = cuo_first_failure()->bytes;
        cuo_unlock_outputs();
        struct timed_call timed_call = {0}; /* stderr can be as stuck as the output */
        cuo_timed_call_run(&timed_call, write_last_words, &words, cuo_deadline(ABORT_STDERR_MS), &(int){0});
        abort(); /* while `words` is in scope */
    }
    abort();
}
