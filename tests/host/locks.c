/*
 * The checker of the order of locks. This program compiles it in with CUOUT_CHECK_LOCKS, whatever the build's setting.
 */
#include "os/lock.h"
#include "support.h"

/* The tests borrow two levels from os/lock_order.h. */
_Static_assert(LOCK_TIMED_CALLS < LOCK_OWN_FILES, "`earlier` must come before `later`");
static cuo_mutex earlier = CUO_MUTEX_INIT(LOCK_TIMED_CALLS), later = CUO_MUTEX_INIT(LOCK_OWN_FILES);
static cuo_rwlock earlier_rw = CUO_RWLOCK_INIT(LOCK_TIMED_CALLS);
static cuo_cond cond = CUO_COND_INIT;

#define INVERSION "holds LOCK_OWN_FILES waits for LOCK_TIMED_CALLS"

static void expect_success(const char *child)
{
    struct outcome outcome = run_child(child);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
}

static void expect_abort(const char *child, const char *words)
{
    struct outcome outcome = run_child(child);
    assert_int_equal(outcome.status, ABORTED);
    CONTAINS(outcome.err, words);
}

/* The second round passes only if the first round's unlocks and waits were all counted. */
CHILD(lock_in_order)
{
    for (int round = 0; round < 2; round++) {
        cuo_lock(&earlier);
        cuo_lock(&later);
        cuo_wait_until(&cond, &later, cuo_now());
        cuo_unlock(&earlier);
        cuo_unlock(&later);
        cuo_lock_exclusive(&earlier_rw);
        cuo_unlock_rw(&earlier_rw);
    }
}

CASE(locks_that_are_taken_in_order_pass)
{
    expect_success("lock_in_order");
}

CHILD(share_again)
{
    cuo_lock_shared(&earlier_rw);
    cuo_lock(&later);
    cuo_lock_shared(&earlier_rw);
    cuo_unlock_rw(&earlier_rw);
    cuo_unlock(&later);
    cuo_unlock_rw(&earlier_rw);
}

CASE(a_shared_lock_can_be_taken_again_under_a_later_lock)
{
    expect_success("share_again");
}

CHILD(invert_with_a_deadline)
{
    cuo_lock(&later);
    if (!cuo_lock_until(&earlier, cuo_deadline(PATIENCE_MS)))
        abort();
    cuo_unlock(&earlier);
    cuo_unlock(&later);
}

CASE(a_lock_with_a_deadline_can_be_taken_in_any_order)
{
    expect_success("invert_with_a_deadline");
}

CHILD(invert_mutexes)
{
    cuo_lock(&later);
    cuo_lock(&earlier);
}

CHILD(invert_with_no_deadline)
{
    cuo_lock_until(&later, CUO_NEVER);
    cuo_lock_until(&earlier, CUO_NEVER);
}

CHILD(invert_shared)
{
    cuo_lock(&later);
    cuo_lock_shared(&earlier_rw);
}

CHILD(invert_exclusive)
{
    cuo_lock(&later);
    cuo_lock_exclusive(&earlier_rw);
}

CASE(a_lock_that_is_taken_out_of_order_aborts_with_both_names)
{
    expect_abort("invert_mutexes", INVERSION);
    expect_abort("invert_with_no_deadline", INVERSION);
    expect_abort("invert_shared", INVERSION);
    expect_abort("invert_exclusive", INVERSION);
}

CHILD(lock_two_of_one_level)
{
    cuo_lock_shared(&earlier_rw);
    cuo_lock(&earlier);
}

CASE(a_second_lock_of_one_level_aborts)
{
    expect_abort("lock_two_of_one_level", "holds LOCK_TIMED_CALLS waits for LOCK_TIMED_CALLS");
}

/* The wait ends by locking `earlier` again, while `later` is held. */
CHILD(wait_under_a_later_lock)
{
    cuo_lock(&earlier);
    cuo_lock(&later);
    cuo_wait_until(&cond, &earlier, cuo_now());
}

CASE(a_wait_on_a_condition_under_a_later_lock_aborts_with_both_names)
{
    expect_abort("wait_under_a_later_lock", INVERSION);
}
