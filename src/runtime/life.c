/* The runtime's start and stop, and its fresh start in a forked child. */
#include "runtime/life.h"

#include "config/variables.h"
#include "runtime/backlog.h"
#include "runtime/devices.h"
#include "runtime/drain.h"
#include "runtime/exit.h"
#include "runtime/failure.h"
#include "runtime/filters.h"
#include "runtime/flush.h"
#include "runtime/own_outputs.h"
#include "runtime/workers.h"

#include <limits.h>

/* The lock lets calls overlap for ever, so new ones give way to a shutdown. Not for long: they can be nested. */
#define GIVING_WAY (30 * CUO_MS)

/* Calls share this lock; starting and stopping take it alone. Callbacks need none: the stop waits for their threads. */
static cuo_rwlock life_lock = CUO_RWLOCK_INIT(LOCK_RUNTIME);
static enum { STOPPED, RUNNING, FORKED /* the outputs are there, and the threads are not */ } life;
static unsigned inits;    /* atomic. A program that has started cuout without cuout_init counts as one. */
static unsigned stoppers; /* atomic: shutdowns that wait for the lock */

static void reset_queues(void)
{
    cuo.sources = NULL;
    memset(cuo.host_sources, 0, sizeof cuo.host_sources);
    cuo_list_init(&cuo.busy);
    cuo_list_init(&cuo.finishing);
    cuo_list_init(&cuo.keeping);
    cuo_tallies_forget_once();
    cuo.batches_queued = 0;
    cuo.failed_outputs = 0;
    cuo.totals = (cuout_stats){0};
    cuo.incident.status = CUOUT_OK;
    cuo_failures_forget();
}

static void before_fork(void)
{
    cuo_lock(&cuo.lock);
    cuo_lock(&cuo_memory_lock);
}

static void after_fork_in_parent(void)
{
    cuo_unlock(&cuo_memory_lock);
    cuo_unlock(&cuo.lock);
}

/* The child keeps the outputs, as it keeps its FILEs. The rings, the queued text and the contexts are the parent's. */
static void after_fork_in_child(void)
{
    after_fork_in_parent();
    life_lock = (cuo_rwlock)CUO_RWLOCK_INIT(LOCK_RUNTIME);
    stoppers = 0;
    cuo.progress = (cuo_cond)CUO_COND_INIT;
    cuo_queue_moved = (cuo_cond)CUO_COND_INIT;
    cuo_in_sink = NULL;
    cuo_timed_calls_after_fork();
    cuo_contexts_after_fork();
    cuo_filters_after_fork();
    if (life == STOPPED)
        return;
    life = FORKED;
    reset_queues();
    cuo_table_after_fork(&cuo.notices);
    for (int slot = 0; slot < CUOUT_OUTPUT_SLOTS; slot++)
        if (cuo.outputs[slot])
            cuo_table_after_fork(cuo.outputs[slot]);
}

/* What the dead threads had locked stays locked, so this comes before anything else. */
static int refuse_after_exit(void)
{
    return cuo_fail(CUOUT_ERR_STATE, "a call came after Windows had ended the process's threads, and did nothing; make "
                                     "it before the exit, not from a DLL's destructor or DllMain");
}

bool cuo_enter_if_running(void)
{
    if (cuo_threads_are_gone())
        return false;
    if (cuo_in_sink)
        return true;
    if (cuo_load(&stoppers))
        cuo_sleep(GIVING_WAY);
    cuo_lock_shared(&life_lock);
    if (life == RUNNING)
        return true;
    cuo_unlock_rw(&life_lock);
    return false;
}

void cuo_leave(void)
{
    if (!cuo_in_sink)
        cuo_unlock_rw(&life_lock);
}

/* Later than the other exit hooks, for what the program's static destructors have launched and synchronised. */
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
    if (cuo_threads_are_gone() || cuo_exchange(&cuo.exiting, true))
        return;
    bool running = cuo_enter_if_running();
    cuo_exit_report(running);
    if (running)
        cuo_leave();
}

/* By the time of an atexit handler the program's statics can be gone, and CUDA too, and with it the count of misses. */
static void before_exit(void *unused)
{
    (void)unused;
    at_exit();
}

static void hook_once(void)
{
    cuo_stay_loaded();
    cuo_at_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void cuo_hook_into_process(void)
{
    static cuo_once_flag once = CUO_ONCE_INIT;
    cuo_once(hook_once, &once);
    cuo_before_exit(before_exit);
    /* For an exit from another thread. Each time, so that it comes before what was set up since. */
    cuo_at_exit(at_exit);
}

static int start_threads(void)
{
    int status = cuo_workers_start();
    if (!status && (status = cuo_drain_start()))
        cuo_workers_stop();
    return status;
}

/* Under life_lock, alone. */
static int start(const cuout_config *config)
{
    if (life == RUNNING)
        return CUOUT_OK;
    int status = CUOUT_OK;
    if (life == STOPPED) {
        reset_queues();
        if ((status = cuo_settings_read(&cuo.settings, config)) || (status = cuo_own_outputs_open()))
            return status;
    }
    if ((status = start_threads())) {
        if (life == STOPPED)
            cuo_outputs_close_all();
        return status;
    }
    cuo_lock(&cuo.lock);
    for (size_t index = 0; life == STOPPED && cuo_find_misspelt_variable(&index);)
        cuo_notify(CUOUT_ERR_INVALID, "%s", cuo_error_text());
    life = RUNNING;
    cuo_unlock(&cuo.lock);
    return CUOUT_OK;
}

/* A call of cuout_init always counts as a user, and any other call only where it is the first. */
static int start_for_user(const cuout_config *config, bool is_init)
{
    static bool has_failed; /* atomic. Then every call tries again, and each must not add an exit handler. */
    if (!cuo_load(&has_failed))
        cuo_hook_into_process();
    cuo_lock_exclusive(&life_lock);
    bool counts = is_init || life == STOPPED;
    int status = start(config);
    if (counts && !status)
        cuo_add(&inits, 1);
    cuo_store(&has_failed, status != CUOUT_OK);
    cuo_unlock_rw(&life_lock);
    return status;
}

int cuo_enter(void)
{
    static bool told;
    while (!cuo_enter_if_running()) {
        int status = cuo_threads_are_gone() ? refuse_after_exit() : start_for_user(NULL, false);
        /* This may be a cuout_printf, whose status nobody reads. */
        if (status && !cuo_exchange(&told, true))
            cuo_say_error();
        if (status)
            return status;
    }
    return CUOUT_OK;
}

int cuo_enter_output(cuout_output *named, struct output **out)
{
    if (cuo_threads_are_gone())
        return refuse_after_exit();
    bool running = cuo_enter_if_running();
    int status = running ? CUOUT_OK : cuo_table_use(named, out); /* a closed output is no reason to start */
    if (!running && !status) {
        cuo_table_let_go(*out);
        status = cuo_enter();
    }
    if (!status && (status = cuo_table_use(named, out)))
        cuo_leave();
    return status;
}

void cuo_leave_output(struct output *out)
{
    cuo_table_let_go(out);
    cuo_leave();
}

int cuout_init(const cuout_config *config)
{
    int status = cuo_threads_are_gone() ? refuse_after_exit() : cuo_config_check(config);
    if (status)
        return status;
    if (cuo_enter_if_running()) {
        cuo_add(&inits, 1);
        cuo_leave();
        return CUOUT_OK;
    }
    return start_for_user(config, true);
}

/* Only callbacks can still print, so once they are all done nothing can add any more. */
static int run_dry(void)
{
    int status;
    cuo_lock(&cuo.lock);
    do
        status = cuo_flush_with_echoes(UINT_MAX);
    while (!status && !cuo_list_is_empty(&cuo.busy));
    cuo_unlock(&cuo.lock);
    return status;
}

/* Under life_lock, alone. */
static int stop(void)
{
    struct saved_error problem = {0};
    cuo_error_keep_first(&problem, cuo_devices_wait(NULL, CUO_NEVER));
    cuo_error_keep_first(&problem, cuo_devices_report_misses());
    cuo_settle_counts();
    cuo_devices_detach();
    int status = run_dry();
    if (status)
        return status; /* a worker is stuck in a sink, so nothing can be freed */
    cuo_drain_stop();
    cuo_workers_stop();
    cuo_error_keep_first(&problem, cuo_outputs_close_all());
    cuo_error_keep_first(&problem, cuo_raise_incident());
    reset_queues();
    life = STOPPED;
    return cuo_error_restore(&problem);
}

/* Takes one init away, unless that would be the last. */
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
    struct saved_error problem = {0};
    bool last = !has_other_users();
    if (cuo_enter_if_running()) { /* the long waits come first, while timed calls and an exit can still get in */
        if (last) {
            cuo_lock(&cuo.lock);
            cuo_give_up_on_readers(true);
            cuo_unlock(&cuo.lock);
            cuo_error_keep_first(&problem, cuo_devices_wait(NULL, CUO_NEVER));
        }
        cuo_lock(&cuo.lock);
        cuo_flush(NULL, CUO_NEVER);
        cuo_unlock(&cuo.lock);
        cuo_leave();
    }
    if (!last)
        return CUOUT_OK;
    cuo_add(&stoppers, 1);
    cuo_lock_exclusive(&life_lock);
    cuo_add(&stoppers, -1u);
    if (life != STOPPED && !has_other_users()) {
        status = start(NULL);
        cuo_error_keep_first(&problem, status ? status : stop());
        if (life == STOPPED)
            cuo_store(&inits, 0);
    }
    cuo_lock(&cuo.lock);
    cuo_give_up_on_readers(false); /* where it has not stopped after all */
    cuo_unlock(&cuo.lock);
    cuo_unlock_rw(&life_lock);
    return cuo_error_restore(&problem);
}
