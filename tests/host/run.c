/* What `cuout run` and its library do apart from the GPU. */
#include "support.h"

#include <cuout/builtin.h>
#include <cuout/detail/builtin.h>

#define REFUSES(script, status, words) assert_string_equal(fail_with(script, status, words), "")

CASE(arguments_streams_status_and_signals_pass_through)
{
    PRINTS("echo in | cuout run sh -c 'cat; echo \"$@\"; exit 7' sh -o --help 'a  $b'; echo $?",
           "in\n-o --help a  $b\n7\n");
    PRINTS("exec 2>/dev/null; cuout run -- sh -c 'kill -TERM $$'; echo $?", "143\n");
    PRINTS("cuout run -o out sh -c 'echo host; test -f \"$LD_PRELOAD\"' && cat out", "host\n");
}

CASE(a_mistake_is_named_before_the_program_starts)
{
    REFUSES("cuout run", 2, "run needs a program");
    REFUSES("cuout run --follow echo", 2, "run does not take --follow");
    REFUSES("cuout cat --tap-only -", 2, "cat does not take --tap-only");
    REFUSES("cuout run --kernel ' ' echo", 2, "--kernel is empty");
    REFUSES("cuout run -o '' echo", 2, "--output is empty");
    REFUSES("cuout run --kernel k --tap-only echo", 2, "--kernel needs rebinding");
    REFUSES("cuout run --block x echo", 2, "--block is \"x\"");
    REFUSES("CUOUT_RING_SIZE=1 cuout run echo", 2, "CUOUT_RING_SIZE is \"1\"");
    REFUSES("cuout run -o no/out echo", 125, "no/out: No such file");
    REFUSES("cuout run -o no/%k.txt echo", 125, "/no: No such file");
    REFUSES("cuout run /", 126, "cannot run /: Permission denied");
    REFUSES("echo kept >out; cuout run -o out no-such-program", 127, "cannot run no-such-program: No such file");
    REFUSES("cuout run -o out /", 126, "Permission denied");
    REFUSES("cuout run -o out ''", 127, "No such file");
    REFUSES("touch plain; PATH=$PWD:$PATH cuout run -o out plain", 126, "Permission denied");
    PRINTS("cat out", "kept\n");
    REFUSES("cuout run -o no/%h/out echo", 125, "/no: No such file");
}

CASE(a_missing_output_name_destroys_nothing)
{
    PRINTS("printf '#!/bin/sh\\necho ran\\n' >app; chmod +x app; echo data >input", "");
    REFUSES("cuout run -o ./app cat input", 2, "would overwrite the program ./app");
    REFUSES("cuout run -o input cat ./input", 2, "would overwrite ./input");
    REFUSES("touch 5%; cuout run -o 5%% cat 5%", 2, "would overwrite 5%");
    REFUSES("cuout run -o -- ./app", 2, "--output is empty");
    REFUSES("cuout run -o python ./input", 126, "cannot run ./input");
    PRINTS("./app; cat input; test -e python || echo none", "ran\ndata\nnone\n");
}

CHILD(prints_a_word)
{
    cuout_printf("%s\n", getenv("WORD"));
}

CASE(a_runs_processes_share_the_file_and_the_next_run_empties_it)
{
    for (int again = 0; again < 2; again++) {
        PRINTS("mkdir -p '50%p' && cd '50%p' && cuout run -o out sh -c 'WORD=a $SELF prints_a_word; cd /; "
               "WORD=b $SELF prints_a_word' && cat out",
               "a\nb\n");
        PRINTS("RANK=3 cuout run -o %r.txt sh -c 'for w in c d; do WORD=$w $SELF prints_a_word; done' 2>&1; cat 3.txt",
               "c\nd\n");
        sleep_ms(50); /* a file's time moves in ticks */
    }
    PRINTS("WORD=e cuout run --append -o 3.txt $SELF prints_a_word; cat 3.txt", "c\nd\ne\n");
    sleep_ms(50);
    PRINTS("cuout run -o 3.txt true; cat 3.txt", "");
}

CASE(a_run_inside_a_run_shares_its_file_unless_it_names_one)
{
    PRINTS("echo old >inner; cuout run -o outer sh -c 'WORD=a $SELF prints_a_word; sleep 0.05; "
           "WORD=b cuout run $SELF prints_a_word; WORD=c cuout run -o inner $SELF prints_a_word'; cat outer inner",
           "a\nb\nc\n");
}

CHILD(holds_the_lock_across_a_wait)
{
    flockfile(stdout);
    cuout_printf("second\n");
    printf("first\n");
    assert_int_equal(cuout_detail_after_wait(CUOUT_HAS_WAITED), CUOUT_OK);
    printf("third\n");
    funlockfile(stdout);
}

CHILD(never_waits)
{
    cuout_printf("live\n");
    while (!totals().delivered)
        sleep_ms(1);
}

CASE(stdout_is_live_and_survives_a_waiter_that_holds_its_lock)
{
    PRINTS("timeout 20 cuout run $SELF holds_the_lock_across_a_wait", "first\nsecond\nthird\n");
    PRINTS("timeout 20 cuout run $SELF never_waits; echo $?", "live\n0\n");
}

CHILD(closes_stdout_and_opens_a_file)
{
    cuout_init(NULL);
    fclose(stdout);
    FILE *own = fopen("own", "w");
    cuout_printf("stray\n");
    cuout_flush();
    fclose(own);
}

CASE(text_never_goes_to_the_file_that_took_a_closed_stdouts_place)
{
    REFUSES("cuout run $SELF closes_stdout_and_opens_a_file; cat own", 0, "cannot write to stdout");
}

CASE(dev_stdout_is_the_stream_that_the_shell_gave)
{
    PRINTS("(echo first; WORD=a cuout run -o /dev/stdout $SELF prints_a_word; echo last) >out; cat out",
           "first\na\nlast\n");
}

CASE(the_calls_refuse_bad_arguments)
{
    cuout_output *out = open_memory();
    cuout_builtin_info info = {0};
    FAILS(cuout_capture_builtin(out, 6), CUOUT_ERR_INVALID, "CUOUT_TAP_ONLY");
    FAILS(cuout_get_builtin_info(&info), CUOUT_ERR_INVALID, "CUOUT_BUILTIN_INFO_INIT");
    FAILS(cuout_route_kernel("", out), CUOUT_ERR_INVALID, "empty");
    FAILS(cuout_route_thread(out, NULL), CUOUT_ERR_STATE, "cuout_capture_builtin has not been called");
    OK(cuout_route_thread(NULL, NULL));
    OK(cuout_release_builtin());
    OK(cuout_close(out));
    FAILS(cuout_capture_builtin(out, 0), CUOUT_ERR_HANDLE, "closed");
}
