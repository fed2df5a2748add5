/* Each kind of site, called from one thread of each side. */
#include "check.h"
#include "side.h"

#include <signal.h>
#include <time.h>

CASE(values_strings_and_places_print)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.prefix = "{level} {file}:{line} {function}: ";
    start_sides();
    struct memory plain = new_memory(NULL), prefixed = new_memory(&options);
    OK(cuout_set_default(plain.out));
    for (int i = 0; i < 2 * side_count; i++) { /* a site's first call defines it, and its second takes a shorter way */
        const struct side *side = &sides[i % side_count];
        OK(side->call(CALL_DEFAULT, prefixed.handle, 7));
        OK(side->call(CALL_VALUES, plain.handle, 0));
        OK(side->call(CALL_STRINGS, plain.handle, 4));
        OK(side->call(CALL_RUN_FORMAT, plain.handle, 8));
        OK(side->call(CALL_SHARED, plain.handle, 9));
        SAME_TEXT(take_text(plain), "7\n"
                                    "c -5000000000 4000000000 0.25 fedcba9876543210 1e+100 0x1230 [-1, 2, 3]\n"
                                    "|  ab|abc|" FLOOD_LETTERS "|wide\n"
                                    "<8 text>\n"
                                    "shared 9\n");
        OK(side->call(CALL_AT, prefixed.handle, 41));
        OK(side->call(CALL_SHARED, prefixed.handle, 1));
        SAME_TEXT(take_text(prefixed), "WARN caller.c:41 make_call: at a place\n"
                                       "INFO calls.h:104 say_from_shared_function: shared 1\n");
    }
    OK(cuout_shutdown());
}

CASE(a_level_stops_a_call_at_its_site)
{
    start_sides();
    struct memory memory = new_memory(NULL);
    for (int i = 0; i < side_count; i++) {
        for (int least = CUOUT_TRACE; least <= CUOUT_OFF; least++) {
            OK(cuout_set_level(memory.out, least));
            for (int level = CUOUT_TRACE; level <= CUOUT_ERROR; level++)
                SAME(sides[i].call(CALL_LEVEL, memory.handle, level), level < least ? CUOUT_FILTERED : CUOUT_OK);
            SAME_TEXT(take_text(memory), &"level 1\nlevel 2\nlevel 3\nlevel 4\nlevel 5\n"[8 * (least - CUOUT_TRACE)]);
        }
    }
}

CASE(a_limit_and_the_once_form_hold_over_all_copies_of_a_site)
{
    char summary[80];
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.limit = 2;
    start_sides();
    struct memory once = new_memory(NULL), limited = new_memory(&options);
    for (int i = 0; i < side_count; i++) {
        sides[i].call(CALL_ONCE, once.handle, i);
        SAME(sides[i].call(CALL_ONCE, once.handle, -1), CUOUT_FILTERED);
        for (int number = 0; number < 4; number++)
            sides[i].call(CALL_SHARED, limited.handle, 10 * i + number);
        SAME(sides[i].call(CALL_SHARED, limited.handle, -1), CUOUT_FILTERED);
    }
    snprintf(summary, sizeof summary, "the limit held back %d more messages\n", 5 * side_count - 2);
    const char *text = take_text(limited);
    HAS(text, "shared 0\nshared 1\ncalls.h:104: ");
    HAS(text, summary);
    SAME(read_stats(limited.out).delivered, 3);
    SAME_TEXT(take_text(once), "once 0\n");
}

CASE(a_record_arrives_whole)
{
    cuout_output *queue;
    cuout_handle handle;
    start_sides();
    OK(cuout_open_queue(&queue, NULL));
    OK(cuout_get_handle(queue, &handle));
    for (int i = 0; i < 2 * side_count; i++) {
        int record[RECORD_WORDS + 1];
        size_t size;
        OK(sides[i % side_count].call(CALL_RECORD, handle, 100 * i));
        OK(cuout_read(queue, record, sizeof record, &size, 30000));
        SAME(size, RECORD_WORDS * sizeof(int));
        for (int word = 0; word < RECORD_WORDS; word++)
            SAME(record[word], 100 * i + word);
    }
}

/* A site asks for its output's status only once a millisecond, so a change can take a few calls to show. */
static int first_failure(const struct side *side, cuout_handle handle)
{
    int status = CUOUT_OK;
    for (int tries = 0; !status && tries < 2000; tries++) {
        status = side->call(CALL_VALUES, handle, 0);
        nanosleep(&(struct timespec){0, 2000000}, NULL);
    }
    return status;
}

CASE(a_call_returns_why_it_failed)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.memory_bytes = 100;
    start_sides();
    for (int i = 0; i < side_count; i++) {
        struct memory memory = new_memory(NULL), full = new_memory(&options);
        SAME(sides[i].call(CALL_STRINGS, memory.handle, CUOUT_MAX_WIDTH + 1), CUOUT_ERR_LIMIT);
        SAME(sides[i].call(CALL_RUN_FORMAT, memory.handle, 0), CUOUT_ERR_INVALID);
        SAME(cuout_close(memory.out), CUOUT_ERR_LOST);
        SAME(read_stats(NULL).refused, 2 * (i + 1));
        SAME(first_failure(&sides[i], memory.handle), CUOUT_ERR_HANDLE);
        SAME(first_failure(&sides[i], full.handle), CUOUT_ERR_LOST);
    }
}

CASE(a_failed_check_is_reported_whatever_the_level)
{
    const cuout_message *failure;
    start_sides();
    struct memory memory = new_memory(NULL);
    OK(cuout_set_default(memory.out));
    OK(cuout_set_level(memory.out, CUOUT_OFF));
    for (int i = 0; i < side_count; i++) {
        SAME(sides[i].call(CALL_CHECK, memory.handle, 0), 1);
        SAME(sides[i].call(CALL_CHECK, memory.handle, 5), 0);
        HAS(take_text(memory), "check `number == 0` failed: it is 5\n");
    }
    OK(cuout_get_failure(&failure));
    SAME(failure->kind, CUOUT_KIND_CHECK);
    SAME_TEXT(failure->file, "calls.h");
}

static volatile sig_atomic_t assert_was_reported;

static int note_assert(void *user, const cuout_message *message)
{
    (void)user;
    assert_was_reported =
        message->kind == CUOUT_KIND_ASSERT && strstr(message->bytes, "assertion `number == 0` failed: it is 6\n");
    return 0;
}

static void exit_at_abort(int number)
{
    (void)number;
    _Exit(assert_was_reported ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* A process survives only one assert. Each side is the first in one of the programs. */
CASE(a_failed_assert_is_reported_and_then_traps_or_aborts)
{
    cuout_output *out;
    start_sides();
    OK(cuout_open_callback(&out, note_assert, NULL, NULL));
    OK(cuout_set_default(out));
    OK(sides[0].call(CALL_ASSERT, (cuout_handle){0}, 0));
    signal(SIGABRT, exit_at_abort);
    sides[0].call(CALL_ASSERT, (cuout_handle){0}, 6);
    SAME(cuout_sync(NULL), CUOUT_ERR_CUDA);
    CHECK(assert_was_reported);
}
