/* The runtime's start and stop, and its fresh start in a forked child. */
#include "api/runtime.h"

#include "api/exit.h"
#include "api/host_rings.h"
#include "api/own_outputs.h"
#include "attach/attach.h"
#include "attach/counters.h"
#include "attach/failed_launch.h"
#include "attach/finish.h"
#include "attach/rules.h"
#include "attach/unattached.h"
#include "attach/wait.h"
#include "config/misspelt.h"
#include "config/variables.h"
#include "cuda/units.h"
#include "drain/drain.h"
#include "drain/first_failure.h"
#include "drain/flush.h"
#include "output/deliver.h"
#include "output/diagnostics.h"
#include "output/life_cycle.h"
#include "output/losses.h"
#include "output/table.h"
#include "output/workers.h"
#include "recorder/collector.h"
#include "recorder/recorders.h"
#include "recorder/stored_notes.h"
#include "sink/descriptor_pool.h"

#include <limits.h>

/* Calls could share the lock for ever, so new ones give way to a shutdown. Only briefly, since calls can be nested. */
#define GIVING_WAY (30 * CUO_MS)

/* Calls share this lock, and a change of state takes it alone. Callbacks need none: the stop waits for their threads.
 */
static cuo_rwlock runtime_lock = CUO_RWLOCK_INIT(LOCK_RUNTIME);
static cuo_mutex transition = CUO_MUTEX_INIT(LOCK_TRANSITION);

/* Changes under both locks. */
static enum {
    STOPPED,
    RUNNING,
    STOPPING, /* a shutdown is taking the rings from CUDA, and only calls that print get in */
    FORKED    /* the outputs are there, and the threads are not */
} state;
static _Thread_local bool is_stopper; /* this thread's shutdown has made the state STOPPING */

static unsigned inits;    /* atomic. A program that has started cuout without cuout_init counts as one. */
static unsigned stoppers; /* atomic: shutdowns that wait for the lock */

static struct settings settings;

const struct settings *cuo_settings(void)
{
    return &settings;
}

static void forget_rings(void)
{
    cuo_sources_reset(&settings);
    cuo_host_rings_reset();
    cuo_first_failure_reset();
}

/* Nothing that a child keeps may be half changed. A start or a stop can wait for long, so a fork waits for neither. */
static void before_fork(void)
{
    cuo_lock_outputs();
    cuo_lock(&cuo_memory_lock);
    cuo_lock(&cuo_kernel_names_lock);
    cuo_lock(&cuo_own_files_lock);
    cuo_lock(&cuo_descriptor_pool_lock);
    cuo_lock(&cuo_notes_lock);
}

static void after_fork_in_parent(void)
{
    cuo_unlock(&cuo_notes_lock);
    cuo_unlock(&cuo_descriptor_pool_lock);
    cuo_unlock(&cuo_own_files_lock);
    cuo_unlock(&cuo_kernel_names_lock);
    cuo_unlock(&cuo_memory_lock);
    cuo_unlock_outputs();
}

/* The child keeps the outputs, as it keeps its FILEs. The rings, the queued text and the contexts are the parent's. */
static void after_fork_in_child(void)
{
    after_fork_in_parent();
    runtime_lock = (cuo_rwlock)CUO_RWLOCK_INIT(LOCK_RUNTIME);
    transition = (cuo_mutex)CUO_MUTEX_INIT(LOCK_TRANSITION);
    stoppers = 0;
    cuo_progress_after_fork();
    cuo_queue_changed = (cuo_cond)CUO_COND_INIT;
    cuo_in_sink = NULL;
    cuo_timed_calls_after_fork();
    cuo_contexts_after_fork();
    cuo_units_after_fork();
    cuo_rules_after_fork();
    cuo_recorders_after_fork();
    cuo_sources_after_fork();
    cuo_descriptor_pool_after_fork();
    cuo_allow_attach();
    if (state == STOPPED) { /* another thread can have been opening the first output, or freeing the last */
        inits = 0;
        cuo_table_forget_all();
        return;
    }
    state = FORKED;
    forget_rings();
    cuo_outputs_after_fork();
}

/* On Windows, what the dead threads had locked stays locked, so each call checks for them before anything else. */
static int refuse_after_exit(void)
{
    return cuo_fail(CUOUT_ERR_STATE, "a call came after Windows had ended the process's threads, and did nothing; make "
                                     "it before the exit, not from a DLL's destructor or DllMain");
}

static bool try_to_enter(bool to_print)
{
    if (cuo_threads_are_gone())
        return false;
    if (cuo_in_sink)
        return true;
    if (cuo_load(&stoppers)) {
        cuo_defer_cancel();
        cuo_sleep(GIVING_WAY);
        cuo_end_defer_cancel();
    }
    cuo_lock_shared(&runtime_lock);
    if (state == RUNNING || (state == STOPPING && (to_print || is_stopper)))
        return true;
    cuo_unlock_rw(&runtime_lock);
    return false;
}

bool cuo_enter_if_running(void)
{
    return try_to_enter(true);
}

void cuo_leave(void)
{
    if (!cuo_in_sink)
        cuo_unlock_rw(&runtime_lock);
}

void cuo_allow_cancel(void)
{
    cuo_unlock_rw(&runtime_lock);
    cuo_test_cancel();
    cuo_lock_shared(&runtime_lock);
}

/* Runs after the other exit hooks, to flush what the program's static destructors have launched and synchronised. */
__attribute__((destructor)) static void at_unload(void)
{
    if (cuo_enter_if_running()) {
        cuo_exit_flush_again();
        cuo_leave();
    }
}

#ifdef _WIN32 /* where a DLL's destructor is too late. The exit handler that is set first runs last. */
void cuout_detail_meet_runtime(const cuout_detail_runtime *runtime)
{
    if (cuo_adopt_runtime(runtime))
        cuo_at_exit(at_unload);
}
#endif

static void at_exit(void)
{
    if (cuo_threads_are_gone() || !cuo_exit_begin())
        return;
    bool running = cuo_enter_if_running();
    cuo_exit_report(running);
    if (running)
        cuo_leave();
    cuo_exit_await_abort();
}

/* By the time of an atexit handler the program's statics can be gone, and CUDA too, with its count of unattached calls.
 */
static void before_exit(void *unused)
{
    (void)unused;
    at_exit();
}

static void hook_once(void)
{
    cuo_at_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void cuo_hook_into_process(void)
{
    static cuo_once_flag once = CUO_ONCE_INIT;
    cuo_stay_loaded(); /* outside the once, since it needs the lock that a constructor holds */
    cuo_once(hook_once, &once);
    cuo_before_exit(before_exit);
    /* This handler is for an exit from another thread. It is set each time, to run before those that were set since. */
    cuo_at_exit(at_exit);
}

static int start_threads(void)
{
    int status = cuo_workers_start(settings.workers);
    if (!status && (status = cuo_drain_start()))
        cuo_workers_stop();
    return status;
}

/* Needs both locks. */
static int start(const cuout_config *config)
{
    if (state == RUNNING)
        return CUOUT_OK;
    int status = CUOUT_OK;
    if (state == STOPPED) {
        forget_rings();
        cuo_outputs_reset();
        if ((status = cuo_settings_read(&settings, config)) || (status = cuo_own_outputs_open(&settings)))
            return status;
        cuo_recorders_start(&settings.recorders);
    }
    if ((status = start_threads())) {
        if (state == STOPPED)
            cuo_outputs_close_all();
        return status;
    }
    cuo_await_start(cuo_initial_output());
    cuo_lock_outputs();
    for (size_t index = 0; state == STOPPED && cuo_find_misspelt_variable(&index);)
        cuo_notify(CUOUT_ERR_INVALID, "%s", cuo_error_text());
    for (size_t index = 0; state == STOPPED && cuo_find_doubtful_value(&index);)
        cuo_notify(CUOUT_ERR_INVALID, "%s", cuo_error_text());
    state = RUNNING;
    cuo_unlock_outputs();
    return CUOUT_OK;
}

/*
 * Starts cuout unless it is running. Returns 0 with nothing done if another start or stop outlasts the deadline. A call
 * of cuout_init always counts as a user, and any other call only if it is the first.
 */
static int start_for_user(const cuout_config *config, bool is_init, uint64_t deadline)
{
    static bool has_failed; /* atomic. After a failure every call tries again, and must not add a handler. */
    if (!cuo_load(&has_failed))
        cuo_hook_into_process();
    if (!cuo_lock_until(&transition, deadline))
        return CUOUT_OK;
    bool counts = is_init || state == STOPPED;
    int status = CUOUT_OK;
    if (state != RUNNING) {
        cuo_lock_exclusive(&runtime_lock);
        status = start(config);
        cuo_unlock_rw(&runtime_lock);
    }
    if (counts && !status)
        cuo_add(&inits, 1);
    cuo_store(&has_failed, status != CUOUT_OK);
    cuo_unlock(&transition);
    return status;
}

static int enter(bool to_print)
{
    static bool told;
    while (!try_to_enter(to_print)) {
        int status = cuo_threads_are_gone() ? refuse_after_exit()
                                            : start_for_user(NULL, false, to_print ? cuo_deadline(10) : CUO_NEVER);
        /* This may be a cuout_printf, whose status nobody reads. */
        if (status && !cuo_exchange(&told, true))
            cuo_print_error();
        if (status)
            return status;
    }
    return CUOUT_OK;
}

int cuo_enter(void)
{
    return enter(false);
}

int cuo_enter_to_print(void)
{
    return enter(true);
}

static int enter_output(cuout_output *named, struct output **out, bool to_print)
{
    if (cuo_threads_are_gone())
        return refuse_after_exit();
    bool running = try_to_enter(to_print);
    int status = running ? CUOUT_OK : cuo_output_ref(named, out); /* a closed output is no reason to start */
    if (!running && !status) {
        cuo_output_unref(*out);
        status = enter(to_print);
    }
    if (!status && (status = cuo_output_ref(named, out)))
        cuo_leave();
    return status;
}

int cuo_enter_output(cuout_output *named, struct output **out)
{
    return enter_output(named, out, false);
}

int cuo_enter_output_to_print(cuout_output *named, struct output **out)
{
    return enter_output(named, out, true);
}

void cuo_leave_output(struct output *out)
{
    cuo_output_unref(out);
    cuo_leave();
}

int cuout_init(const cuout_config *config)
{
    int status = cuo_threads_are_gone() ? refuse_after_exit() : cuo_config_check(config);
    if (status)
        return status;
    if (try_to_enter(false)) {
        cuo_add(&inits, 1);
        cuo_leave();
        return CUOUT_OK;
    }
    return start_for_user(config, true, CUO_NEVER);
}

/* Flushes until no output has a batch. Only callbacks can still print, so after that nothing can add any more. */
static int flush_until_empty(void)
{
    int status;
    cuo_lock_outputs();
    do
        status = cuo_flush_until_quiet(UINT_MAX);
    while (!status && !cuo_list_is_empty(cuo_busy_outputs()));
    cuo_unlock_outputs();
    return status;
}

/* Waits for all kernels, and then frees what cuout has in CUDA. Needs the state STOPPING. */
static int leave_cuda(void)
{
    struct saved_error error = {0};
    cuo_error_keep_first(&error, cuo_wait_for_launched_work(NULL, CUO_NEVER));
    cuo_error_keep_first(&error, cuo_report_unattached());
    cuo_counters_read(CUO_NEVER);
    cuo_detach_all();
    cuo_finish_events_destroy_all();
    return cuo_error_restore(&error);
}

/* Stops the threads, and frees everything. Needs both locks, and outputs that have no batches. */
static int free_everything(void)
{
    struct saved_error error = {0};
    cuo_drain_stop();
    cuo_workers_stop();
    cuo_error_keep_first(&error, cuo_outputs_close_all());
    cuo_error_keep_first(&error, cuo_take_flush_error());
    forget_rings();
    cuo_outputs_reset();
    cuo_store(&inits, 0);
    return cuo_error_restore(&error);
}

static void keep_calls_out(void)
{
    cuo_add(&stoppers, 1);
    cuo_lock_exclusive(&runtime_lock);
    cuo_add(&stoppers, -1u);
}

/* Goes from STOPPING to STOPPED or, if a worker is stuck in a sink, back to RUNNING. Needs `transition`. */
static int stop(void)
{
    struct saved_error error = {0};
    is_stopper = true;
    cuo_lock_shared(&runtime_lock);
    cuo_error_keep_first(&error, leave_cuda());
    cuo_unlock_rw(&runtime_lock);
    is_stopper = false;

    keep_calls_out();
    cuo_collector_stop();
    cuo_collect();
    int status = flush_until_empty();
    cuo_lock_outputs(); /* against a fork */
    state = status ? RUNNING : STOPPED;
    cuo_unlock_outputs();
    if (!status)
        cuo_error_keep_first(&error, free_everything());
    cuo_allow_attach();
    cuo_unlock_rw(&runtime_lock);
    return status ? status : cuo_error_restore(&error);
}

/* Takes one user away and returns true, unless that is the last. */
static bool has_other_users(void)
{
    unsigned count = cuo_load(&inits);
    while (count > 1 && !cuo_compare_and_swap(&inits, &count, count - 1))
        continue;
    return count > 1;
}

int cuout_shutdown(void)
{
    int status = cuo_threads_are_gone() ? refuse_after_exit() : cuo_refuse_in_callback("cuout_shutdown");
    if (status)
        return status;
    struct saved_error error = {0};
    bool last = !has_other_users();
    if (try_to_enter(false)) { /* the long waits come first, while timed calls can still get in */
        cuo_report_failed_launch();
        if (last) {
            cuo_lock_outputs();
            cuo_wait_for_readers(false);
            cuo_unlock_outputs();
            cuo_error_keep_first(&error, cuo_wait_for_launched_work(NULL, CUO_NEVER));
            cuo_counters_read(CUO_NEVER);
            cuo_recorders_fetch(CUO_NEVER);
            cuo_store_notes();
        }
        cuo_lock_outputs();
        if (last)
            cuo_flush_deferred(AT_END, CUO_NEVER);
        else
            cuo_flush(NULL, CUO_NEVER);
        cuo_unlock_outputs();
        cuo_leave();
    }
    if (!last)
        return CUOUT_OK;
    cuo_lock(&transition);
    keep_calls_out();
    if (state != STOPPED && !has_other_users() && !(status = start(NULL)))
        state = STOPPING;
    cuo_unlock_rw(&runtime_lock);
    cuo_error_keep_first(&error, state == STOPPING ? stop() : status);
    cuo_lock_outputs();
    cuo_wait_for_readers(true); /* in case it has not stopped after all */
    cuo_unlock_outputs();
    cuo_unlock(&transition);
    return cuo_error_restore(&error);
}
