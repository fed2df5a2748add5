/* Notes from host threads in C, and cuout_where. */
#include "support.h"

#include <errno.h>

static char text[64 * KIB];

static void use_own_folder(void)
{
    assert_non_null(getcwd(text, 4096));
    if (!ON_WINDOWS)
        setenv("CUOUT_NOTES_DIR", text, 1);
}

static const char *report(void)
{
    assert_in_range(cuout_where(NULL, -1, text, sizeof text), 1, sizeof text - 1);
    return text;
}

CASE(a_note_takes_any_numbers_and_keeps_the_latest)
{
    use_own_folder();
    struct {
        unsigned bits : 3;
    } field = {5};
    int calls = 0;
    errno = EDOM;
    cuout_note("plain");
    assert_int_equal(errno, EDOM);
    cuout_note("a %d %c %u %hd", -1, 'x', field.bits, (short)-7);
    cuout_note("b %.1f %g", 1.5f, 0.25);
    cuout_note("c %d %llx", 1, 0x123456789abULL);
    cuout_note("d %p %*d", (void *)16, 3, 4);
    cuout_note("e %.1Lf", 2.5L);
    for (int i = 0; i < 1000; i++)
        cuout_note("round %d", calls++);
    static const char *const wanted[] = {"host: 1 thread\n",   " old: round 999  [host_notes.c:",
                                         "e 2.5  [",           "d 0x10   4  [",
                                         "c 1 123456789ab  [", "b 1.5 0.25  [",
                                         "a -1 x 5 -7  [",     " earlier: plain  ["};
    const char *rest = report();
    for (size_t i = 0; i < COUNT(wanted); i++) {
        CONTAINS(rest, wanted[i]);
        rest = strstr(rest, wanted[i]);
    }
}

CASE(asking_starts_nothing_and_fills_the_text_as_snprintf_does)
{
    int threads = count_threads(), size = cuout_where(NULL, 0, NULL, 0);
    assert_int_equal(size, strlen(report()));
    CONTAINS(text, ": running\nno notes\n");
    assert_int_equal(count_threads(), threads);
    assert_int_equal(cuout_where(NULL, 0, text, 8), size);
    assert_string_equal(text, "process");
    FAILS(cuout_where("scratch", 0, text, sizeof text), CUOUT_ERR_INVALID, "not a notes file");
    assert_string_equal(text, "");
    FAILS(cuout_where(NULL, 0, NULL, 1), CUOUT_ERR_INVALID, "NULL");
}

CASE(the_switch_overrides_the_variable)
{
    use_own_folder();
    setenv("CUOUT_NOTES", "off", 1);
    cuout_note("first note");
    CONTAINS(report(), "no notes");
    PRINTS("ls", "scratch\n");
    OK(cuout_set_notes(1));
    cuout_note("second note");
    OK(cuout_set_notes(0));
    cuout_note("third note");
    CONTAINS(report(), "second note");
    assert_true(!strstr(text, "first note") && !strstr(text, "third note"));
}

static int arrived, may_leave;

static void *note_and_wait(void *is_odd)
{
    cuout_note("waits for %d", is_odd ? 7 : 8);
    ADD(arrived, 1);
    while (!LOAD(may_leave))
        sleep_ms(20);
    return NULL;
}

static void run_threads(int count, const char *wanted)
{
    pthread_t threads[300];
    arrived = may_leave = 0;
    for (int i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, note_and_wait, i == 3 ? text : NULL), 0);
    EVENTUALLY(LOAD(arrived) == count);
    CONTAINS(report(), wanted);
    STORE(may_leave, 1);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

CASE(a_thread_that_has_ended_is_not_shown_and_frees_its_seat)
{
    use_own_folder();
    for (int round = 0; round < 2; round++) {
        run_threads(256, "host: 256 threads\n");
        CONTAINS(text, "waits for 7");
        assert_null(strstr(text, "are missing"));
        CONTAINS(report(), "no notes");
    }
    run_threads(257, "host threads are missing");
}

static void note_at_sites(int count)
{
    for (int line = 1; line <= count; line++)
        cuout_detail_note_values("many.c", line, "i", "site %d", line);
}

CASE(passing_the_limit_on_sites_is_reported)
{
    use_own_folder();
    note_at_sites(118);
    assert_null(strstr(report(), "limit"));
    note_at_sites(119);
    CONTAINS(report(), "The limit of 118 sites was passed");
    CONTAINS(text, "raise CUOUT_NOTES_SIZE");
    CONTAINS(text, " old: [unknown site]\n");
}

CASE(a_larger_size_raises_the_limit_on_sites)
{
    use_own_folder();
    setenv("CUOUT_NOTES_SIZE", "64M", 1);
    note_at_sites(200);
    assert_null(strstr(report(), "limit"));
    CONTAINS(text, " old: site 200  [many.c:200]");
}

#ifdef __linux__
static pid_t note_in_child(void)
{
    pid_t child;
    cuout_note("in the parent");
    if ((child = fork()))
        return child;
    bool is_empty = cuout_where(NULL, 0, text, sizeof text) > 0 && strstr(text, "no notes");
    cuout_note("in the child");
    exit(is_empty && cuout_where(NULL, 0, text, sizeof text) > 0 && strstr(text, "in the child") &&
                 !strstr(text, "parent")
             ? 0
             : 1);
}

LINUX_CASE(a_forked_child_has_notes_of_its_own)
{
    skip_if_sanitized();
    use_own_folder();
    assert_int_equal(wait_for(note_in_child()), 0);
    const char *shown = succeed("cuout where *.notes");
    CONTAINS(shown, "in the parent");
    assert_null(strstr(shown, "in the child"));
}
#endif
