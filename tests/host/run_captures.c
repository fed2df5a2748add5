/* `cuout run` with a capture file, which it marks and leaves locked for `cuout cat --follow`. */
#include "support.h"

#ifdef __linux__ /* cuout run */
#define RUN "cuout run -o run.cuout "
/* Waits until a shell condition holds. */
#define UNTIL(condition) "for i in $(seq 3000); do " condition " && break; sleep 0.01; done; "

CHILD(prints_a_word)
{
    cuout_printf("%s\n", getenv("WORD"));
}

LINUX_CASE(a_run_that_printed_nothing_is_whole)
{
    PRINTS(RUN "true && cuout cat run.cuout && timeout 30 cuout cat -f run.cuout", "");
    CONTAINS(succeed("cuout stats run.cuout"), "run.cuout: true, process ");
    PRINTS("RANK=3 cuout run -o %r.cuout true && cuout cat 3.cuout", "");
    PRINTS("cuout run -o rank%r.cuout true; ls *.cuout", "3.cuout\nrun.cuout\n");
}

/*
 * Follows a run of `script` from the time that it opens `first`. Lets it past `second` only once the follower has
 * printed a word, which it does when it has reached the file's end. Prints the words, and the follower's exit status.
 */
#define FOLLOW(script)                                                                              \
    "rm -f first second; mkfifo first second\n" RUN "bash -c '" script "' 2>/dev/null &\n"          \
    ": <first; timeout 30 cuout cat -f run.cuout | { read -r word; echo $word; : >second; cat; }\n" \
    "echo ${PIPESTATUS[0]}; wait"
#define THEN_B ": >first; : <second; WORD=b $SELF prints_a_word"

LINUX_CASE(follow_goes_on_between_programs_and_stops_at_the_runs_end)
{
    PRINTS(FOLLOW("WORD=a $SELF prints_a_word; " THEN_B), "a\nb\n0\n");
}

LINUX_CASE(follow_waits_for_a_background_job_that_outlives_the_program)
{
    PRINTS(FOLLOW("WORD=a $SELF prints_a_word; { " UNTIL("! kill -0 $$") THEN_B "; } &"), "a\nb\n0\n");
}

LINUX_CASE(a_scripts_own_descriptors_do_not_end_follow)
{
    PRINTS(FOLLOW("for fd in {3..255}; do eval \"exec $fd>&-\"; done; WORD=a $SELF prints_a_word; " THEN_B),
           "a\nb\n0\n");
}

LINUX_CASE(a_second_run_keeps_the_file_of_one_that_is_still_going)
{
    const char *script = "mkfifo first second\n" RUN "bash -c 'WORD=a $SELF prints_a_word; " THEN_B "' &\n"
                         ": <first; WORD=x " RUN "$SELF prints_a_word; : >second; wait; cuout cat run.cuout";
    assert_string_equal(fail_with(script, 0, "run.cuout, so this run adds to it"), "a\nx\nb\n");
    PRINTS("WORD=y " RUN "$SELF prints_a_word 2>&1; cuout cat run.cuout", "y\n");
}

CHILD(prints_a_word_and_is_killed)
{
    prints_a_word();
    OK(cuout_flush());
    be_killed();
}

LINUX_CASE(follow_goes_on_past_a_killed_writer_and_reports_it)
{
    assert_string_equal(fail_with(FOLLOW("WORD=a $SELF prints_a_word_and_is_killed; " THEN_B), 0, "or was killed"),
                        "a\nb\n1\n");
}

LINUX_CASE(a_runs_own_script_reads_the_file_whole_and_does_not_wait_for_itself)
{
    PRINTS("cat >job <<'END'\n"
           "set -e; WORD=a $SELF prints_a_word; cuout cat run.cuout\n"
           "follow='timeout 30 cuout cat -f run.cuout'; $follow\n"
           "env -u CUOUT_OUTPUT -u CUOUT_RUN_START $follow\n"
           "(for fd in $(ls /proc/self/fd); do ((fd < 3)) || exec {fd}>&-; done; $follow)\n" RUN
           "--append sh -c \"$follow\"\n"
           "END\n" RUN "bash job",
           "a\na\na\na\na\n");
}

LINUX_CASE(the_program_inherits_one_descriptor_which_cannot_write)
{
    PRINTS(RUN "sh -c 'find /proc/$$/fd -lname \"*/run.cuout\" -printf \"%M\\n\"'", "lr-x------\n");
    PRINTS("echo $(($(" RUN "ls /proc/self/fd | wc -l) - $(ls /proc/self/fd | wc -l)))", "1\n");
    PRINTS("ulimit -n 64; " RUN "find /proc/self/fd -lname '*/run.cuout' && cuout cat run.cuout", "");
}

LINUX_CASE(a_file_that_is_cut_inside_a_runs_program_is_reported)
{
    succeed(RUN "sh -c 'WORD=a $SELF prints_a_word; WORD=b $SELF prints_a_word'");
    CONTAINS(succeed("cuout stats run.cuout"), "; the last of 2 that opened it\n");
    assert_string_equal(fail_with("head -c -64 run.cuout | cuout cat -", 1, "is missing the end"), "a\nb\n");
}

LINUX_CASE(a_killed_run_is_reported_between_whole_ones)
{
    succeed("exec 2>/dev/null; WORD=a " RUN "$SELF prints_a_word; WORD=b " RUN
            "--append $SELF prints_a_word_and_is_killed; WORD=c " RUN "--append $SELF prints_a_word");
    assert_string_equal(fail_with("timeout 30 cuout cat -f run.cuout", 1, "or was killed"), "a\nb\nc\n");
}

LINUX_CASE(the_program_has_the_commands_process_id)
{
    succeed(RUN "sh -c 'echo $$' >program & echo $! >command; wait; cmp program command");
}

/* Real-time signals are queued, lowest first, so every copy of SIGRTMIN is counted before SIGRTMIN + 1 comes. */
CHILD(counts_signals)
{
    sigset_t signals;
    int number, count = 0;
    sigemptyset(&signals);
    sigaddset(&signals, SIGRTMIN);
    sigaddset(&signals, SIGRTMIN + 1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    fclose(fopen("ready", "w"));
    while (!sigwait(&signals, &number) && number == SIGRTMIN)
        count++;
    printf("%d\n", count);
}

LINUX_CASE(a_signal_to_the_process_group_arrives_once)
{
    PRINTS("mkfifo ready; setsid " RUN "$SELF counts_signals &\n"
           ": <ready; kill -s RTMIN -- -$!; kill -s RTMIN+1 $!; wait $!",
           "1\n");
}

/* This leaves out the high signals, since glibc takes one of them when a sanitizer starts a thread. */
LINUX_CASE(the_program_has_the_commands_blocked_and_ignored_signals)
{
    PRINTS("masks() { env $1 $2 grep '^Sig[BI]' /proc/self/status | cut -c18-; }\n"
           "for signals in --default-signal '--ignore-signal=CHLD,HUP,PIPE --block-signal=INT,TERM'; do\n"
           "masks \"$signals\" >direct; masks \"$signals\" '" RUN "' | diff direct -; wc -l <direct; done",
           "2\n2\n");
}

LINUX_CASE(streams_and_status_are_the_programs)
{
    PRINTS("echo in | " RUN "sh -c 'cat; exit 7'; echo $?", "in\n7\n");
    PRINTS(RUN "sh -c 'exec >&- 2>&-; " UNTIL("test -e seen") "test -e seen' 2>&1 | { cat; : >seen; }; "
                                                              "echo ${PIPESTATUS[0]}",
           "0\n");
}
#endif
