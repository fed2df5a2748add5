/* `cuout run` with a capture file, in which it marks the run's start and end. */
#include "support.h"

#ifdef __linux__ /* cuout run */
#include <sys/ptrace.h>
#include <sys/wait.h>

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

/* The second program starts only once the follower has printed the first one's text and gone to sleep. */
LINUX_CASE(follow_goes_on_between_programs_and_stops_at_the_runs_end)
{
    PRINTS("mkfifo first second\n" RUN "sh -c 'WORD=a $SELF prints_a_word; : >first; : <second; "
           "WORD=b $SELF prints_a_word' &\n"
           ": <first; timeout 30 cuout cat -f run.cuout | { read -r word; echo $word; : >second; cat; }\n"
           "echo ${PIPESTATUS[0]}; wait",
           "a\nb\n0\n");
}

LINUX_CASE(a_file_that_is_cut_between_a_runs_programs_is_reported)
{
    succeed(RUN "sh -c 'WORD=a $SELF prints_a_word; wc -c <run.cuout >size; WORD=b $SELF prints_a_word'");
    CONTAINS(succeed("cuout stats run.cuout"), "; the last of 2 that opened it\n");
    assert_string_equal(fail_with("head -c $(<size) run.cuout | cuout cat -", 1, "is missing the end"), "a\n");
    assert_string_equal(fail_with("tail -c +$(($(<size) + 1)) run.cuout | cuout cat -", 1, "is missing the beginning"),
                        "b\n");
}

LINUX_CASE(a_killed_run_is_reported_between_whole_ones)
{
    succeed("exec 2>/dev/null; WORD=a " RUN "$SELF prints_a_word; " RUN "--append sh -c 'kill -KILL $$'; WORD=b " RUN
            "--append $SELF prints_a_word");
    assert_string_equal(fail_with("cuout cat run.cuout", 1, "was killed by signal 9"), "a\nb\n");
    PRINTS("ulimit -c 0; { " RUN "sh -c 'WORD=c $SELF prints_a_word; kill -ABRT $$'; } 2>/dev/null; echo $?; "
           "cuout cat run.cuout",
           "134\nc\n");
}

LINUX_CASE(killing_the_command_kills_the_program_and_ends_follow)
{
    succeed("exec 2>/dev/null; mkfifo pipe; " RUN "sh -c 'echo; exec sleep 600' >pipe &\n"
            "{ read -r; kill -KILL $!; timeout 30 cat; } <pipe && { wait; true; }");
    fail_with("timeout 30 cuout cat -f run.cuout", 1, "or was killed");
}

LINUX_CASE(streams_status_and_signals_still_pass_through)
{
    PRINTS("echo in | " RUN "sh -c 'cat; exit 7'; echo $?", "in\n7\n");
    PRINTS("mkfifo ready; " RUN "sh -c 'trap \"echo got; exit 3\" TERM; : >ready; " UNTIL(
               "false") "' &\n"
                        ": <ready; kill -TERM $!; wait $!; echo $?; cuout cat run.cuout",
           "got\n3\n");
    /* This leaves out the high signals, since glibc takes one of them when a sanitizer starts a thread. */
    PRINTS("trap '' CHLD HUP; masks() { \"$@\" grep '^Sig[BI]' /proc/self/status | cut -c18-; }; "
           "diff <(masks) <(masks " RUN ")",
           "");
    PRINTS("env --ignore-signal=CHLD " RUN "false; echo $?", "1\n");
    PRINTS(RUN "sh -c 'exec >&-; " UNTIL("test -e seen") "test -e seen' | { cat; : >seen; }; echo ${PIPESTATUS[0]}",
           "0\n");
}

/* A launcher can pass a pipe that the program closes to say that it is ready. */
LINUX_CASE(an_inherited_pipe_ends_when_the_program_closes_it)
{
    PRINTS(RUN "sh -c 'exec 3>&-; " UNTIL("test -e seen") "test -e seen' 3>&1 >/dev/null | { cat; : >seen; }; "
                                                          "echo ${PIPESTATUS[0]}",
           "0\n");
}

/* Traces the command as a debugger does by default: through exec, but not into a child. */
CHILD(traces_a_run)
{
    int status, programs = 0;
    pid_t traced = fork();
    if (!traced) {
        if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
            execlp("cuout", "cuout", "run", "-o", "run.cuout", "true", (char *)NULL);
        _exit(1);
    }
    while (waitpid(traced, &status, 0) == traced && WIFSTOPPED(status)) {
        programs += WSTOPSIG(status) == SIGTRAP;
        ptrace(PTRACE_CONT, traced, NULL, NULL);
    }
    printf("%d programs\n", programs);
}

LINUX_CASE(a_debugger_that_starts_the_command_gets_the_program)
{
    PRINTS("$SELF traces_a_run", "2 programs\n");
}

CHILD(counts_interrupts)
{
    sigset_t signals;
    int number, count = 0;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    kill(getppid(), SIGSTOP); /* so that the terminal's signal is taken here before any copy of it is sent */
    fclose(fopen("ready", "w"));
    while (!sigwait(&signals, &number) && number == SIGINT)
        if (!count++)
            assert_int_equal(system("kill -TERM $COMMAND; kill -CONT $COMMAND"), 0); /* NOLINT(cert-env33-c) */
    printf("%d interrupts\n", count);
}

LINUX_CASE(ctrl_c_reaches_the_program_once)
{
    CONTAINS(
        succeed("echo 'export COMMAND=$$; exec " RUN "$SELF counts_interrupts' >job\n"
                "{ " UNTIL("test -e ready") "printf '\\3'; " UNTIL(
                    "test -e done") "} |\n"
                                    "SHELL=/bin/bash timeout 60 script -qec 'trap : INT; sh job; : >done' /dev/null"),
        "1 interrupts");
}
#endif
