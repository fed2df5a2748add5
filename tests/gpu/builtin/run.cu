/* `cuout run`, on programs that know nothing of it. */
#include "shell.cuh"

CASE(sixteen_million_lines_arrive_once_each)
{
    Shell shell;
    SAME(shell("cuout run -o out.txt -- subject_plain flood"), "");
    check_each_number_once(shell.file("out.txt"), 1 << 24);
}

CASE(the_doctor_finds_that_everything_works)
{
    Shell shell;
    shell.needs("cuout doctor | grep 'device 0 (.*sm_[7-9].)'"); /* later GPUs have no rebinding */
    SAME(shell("cuout doctor >said; echo $?; grep -v '^\\(ok\\|info\\) ' said; grep ' on device 0: ' said"),
         "0\n"
         "ok    notes on device 0: a note went through\n"
         "ok    timeline on device 0: a span went through\n"
         "ok    tensor dump on device 0: its summary is right\n"
         "ok    the tap on device 0: a printf went through\n"
         "ok    rebinding by cuout run on device 0: a printf went through\n"
         "ok    rebinding by CUPTI on device 0: a printf went through\n");
}

CASE(the_doctor_passes_without_cupti_and_says_what_is_missing)
{
    Shell shell;
    SAME(shell("CUOUT_CUPTI=none cuout doctor >said; echo $?; grep 'CUPTI on device 0' said"),
         "0\nno    rebinding by CUPTI on device 0: CUOUT_CUPTI is none\n");
}

CASE(with_no_options_the_output_is_what_it_was)
{
    Shell shell;
    for (std::string scene : {"usual-formats", "order", "limits", "state", "assert", "contexts", "chain"}) {
        std::string plain = shell("subject_plain " + scene);
        CHECK(plain.size() > 4);
        SAME(shell("cuout run -- subject_plain " + scene), plain);
    }
    SAME(shell("subject_plain state"), "kept\n");
}

CASE(the_tap_keeps_the_order_around_a_wait)
{
    Shell shell;
    std::string wanted;
    for (int i = 0; i < 250; i++)
        wanted += "host " + std::to_string(i) + "\nalpha " + std::to_string(i) + "\n";
    for (std::string command : {"cuout run", "cuout run --tap-only", "CUDA_LAUNCH_BLOCKING=1 cuout run"})
        SAME(shell(command + " subject_plain order 2>/dev/null"), wanted);
}

CASE(formats_that_the_driver_misprints_are_right)
{
    Shell shell;
    std::string wanted = "3 -4 5|-1 255 7|ab:  3.14|(null)\n";
    for (int i = 0; i < 40; i++)
        wanted += std::to_string(i) + " ";
    SAME(shell("cuout run subject_plain hard-formats"), wanted + "\n");
    wanted.clear();
    for (int id = 0; id < 20000; id++)
        wanted +=
            std::to_string(100000 + id).substr(1) + " " + std::to_string(id) + " " + std::string(id % 40, 'x') + "\n";
    SAME(shell("cuout run --sort subject_plain own-formats"), wanted);
}

CASE(kernel_text_goes_apart_from_the_hosts_in_each_format)
{
    Shell shell;
    SAME(shell("cuout run -o out.txt subject_plain both"), "out\nstderr: err\n");
    SAME(shell.file("out.txt"), "alpha 1\nbeta 2\n");
    shell("cuout run -o out.jsonl subject_plain both; cuout run -o out.cuout subject_plain both");
    HAS(shell.file("out.jsonl"), "\"function\":\"deep::beta<int, 3>\"");
    SAME(shell("cuout cat --prefix '{function} {block}: ' out.cuout"),
         "alpha 0,0,0: alpha 1\ndeep::beta<int, 3> 0,0,0: beta 2\n");
    HAS(shell("cuout stats --last out.cuout"), "last spoke at \"beta %d\\n\"\n");
}

CASE(filters_limits_and_kernels_select)
{
    Shell shell;
    SAME(shell("cuout run --block 3 --thread 4-5 --sort subject_plain small-flood"), "772\n773\n");
    SAME(shell("cuout run --limit 2 subject_plain small-flood | tail -n +3"),
         "numbers: the limit held back 262142 more messages\n");
    SAME(shell("cuout run --kernel beta subject_plain both 2>/dev/null | sort"), "beta 2\nout\n");
    SAME(shell("cuout run --kernel 'al*' --kernel 'deep::beta<*' -o out subject_plain both >/dev/null 2>&1; cat out"),
         "alpha 1\nbeta 2\n");
    HAS(shell("cuout run --kernel gamma subject_plain both"), "--kernel matched none");
}

CASE(each_kernel_has_its_file_under_threads_and_streams)
{
    Shell shell;
    for (int again = 0; again < 2; again++)
        SAME(shell("cuout run -o %k.txt subject_plain threads; for f in *; do echo $f $(cut -d' ' -f1 $f | uniq -c); "
                   "done"),
             "alpha.txt 51200 alpha\ndeep_beta_int_3.txt 76800 beta\n");
}

CASE(a_graphs_kernels_have_their_names)
{
    Shell shell;
    const std::string beta = "deep::beta<int, 3>: beta ", once = "alpha: alpha 1\n" + beta + "2\n";
    SAME(shell("cuout run --prefix '{function}: ' subject_plain chain"),
         "numbers: 5\n" + once + once + beta + "3\n" + beta + "2\n");
    SAME(shell("cuout run --prefix '{function}: ' subject_plain changed-node"), "alpha: alpha 1\n" + beta + "1\n");
}

CASE(a_tangled_graphs_kernels_all_have_their_names)
{
    Shell shell;
    std::map<std::string, size_t> seen;
    for (const std::string &line : lines_of(shell("cuout run --prefix '{function}: ' subject_plain tangles")))
        seen[line]++;
    SAME(seen.size(), 2);
    SAME(seen["alpha: alpha 0"] + seen["deep::beta<int, 3>: beta 0"], lines_of(shell("subject_plain tangles")).size());
}

CASE(two_contexts_and_a_reset_are_all_rebound)
{
    Shell shell;
    for (std::string loading : {"LAZY", "EAGER"})
        SAME(shell("CUDA_MODULE_LOADING=" + loading + " cuout run --prefix '{function}: ' subject_plain contexts"),
             "alpha: alpha 1\nalpha: alpha 2\ndeep::beta<int, 3>: beta 2\nalpha: alpha 3\nalpha: alpha 4\n");
}

CASE(a_green_context_shares_its_primarys_hook)
{
    skip_if(CUDA_VERSION < 12050, "green contexts need CUDA 12.5");
    SAME(Shell()("cuout run --prefix '{function}: ' subject_plain green"),
         "alpha: alpha 1\ndeep::beta<int, 3>: beta 2\nalpha: alpha 3\ndeep::beta<int, 3>: beta 4\n");
}

CASE(what_follows_other_launches_is_rebound)
{
    Shell shell;
    for (const char *loading : {"EAGER", "LAZY"}) {
        setenv("CUDA_MODULE_LOADING", loading, 1);
        for (std::string scene : {"chain", "changed-node", "order", "limits", "elsewhere lull contexts"})
            SAME(shell("cuout run subject_plain lull " + scene), shell("subject_plain lull " + scene));
        SAME(shell("cuout run subject_plain lull threads | wc -l"), "128000\n");
    }
    SAME(shell("cuout run --prefix '{function}: ' subject_plain lull changed-node"),
         "alpha: alpha 1\ndeep::beta<int, 3>: beta 1\n");
}

CASE(host_text_just_after_a_launch_comes_first)
{
    std::string wanted;
    for (char round = '0'; round < '5'; round++)
        wanted += std::string("launched ") + round + "\nalpha " + round + "\n";
    SAME(Shell()("cuout run subject_plain between"), wanted);
}

CASE(a_thread_can_hold_stdouts_lock_while_it_waits)
{
    for (std::string command : {"cuout run", "cuout run --tap-only"})
        SAME(Shell()(command + " subject_plain locked 2>/dev/null"), "alpha 1\nhost\nalpha 2\nhost\n");
}

CASE(copies_in_another_stream_do_not_cut_a_sort_short)
{
    SAME(Shell()("cuout run --sort subject_plain copies"), "0\n1\n2\n3\nwaited\n");
}

CASE(text_goes_to_stdout_where_its_file_cannot_be_opened)
{
    std::string said = Shell()("cuout run -o %p/out.txt subject_plain both");
    HAS(said, "alpha 1\nbeta 2\n");
    HAS(said, "/out.txt: No such file");
}

CASE(every_way_of_building_is_rebound)
{
    Shell shell;
    for (std::string way : {"shared", "rdc", "debug", "zstd", "lz4", "per_thread"})
        SAME(way + shell("cuout run --prefix ' {function}: ' subject_" + way),
             way + " kernels::greet<int>: 42 hello\n");
}

/* Compiles a kernel to g.KIND for each of `kinds`, and then loads and runs it in each of `ways`. */
static void check_loading(const Shell &shell, const std::string &kinds, std::initializer_list<std::string> ways)
{
    SAME(shell(R"(echo '#include <stdio.h>
                  extern "C" __global__ void greet(int n) { printf("%zu %.*s\n", (size_t)n, 5, "hello, world"); }' >g.cu
                  for kind in )" +
               kinds + "; do nvcc -arch=native -$kind g.cu & done; wait"),
         "");
    for (const std::string &way : ways)
        SAME(way + shell("cuout run --prefix ' {function}: ' subject_loader " + way),
             way + " greet: 0 hello\n greet: 1 hello\n");
}

CASE(every_way_of_loading_a_cubin_is_rebound)
{
    Shell shell;
    check_loading(shell, "cubin fatbin",
                  {"file g.cubin", "data g.fatbin", "fatbin g.fatbin", "library g.cubin", "library-file g.fatbin",
                   "data nvrtc-cubin"});
    for (std::string way : {"file g.cubin", "library g.cubin"}) {
        SAME(shell("cuout run subject_loader " + way), "0 hello\n1 hello\n");
        SAME(shell("cuout run subject_linked " + way), "0 hello\n1 hello\n");
    }
    for (std::string way : {"data g.cu", "file nowhere"})
        SAME(shell("cuout run subject_loader " + way), shell("subject_loader " + way));
}

CASE(every_way_of_loading_ptx_is_rebound)
{
    skip_if_ptx_is_too_new();
    Shell shell;
    check_loading(shell, "ptx", {"file g.ptx", "options g.ptx", "library nvrtc-ptx"});
    HAS(shell("cuout run subject_loader tuned g.ptx"), TAPPED "some code cannot be rebound: it is PTX, with options");
}

CASE(the_tap_says_why_and_has_a_larger_buffer)
{
    Shell shell;
    std::string said = shell("cuout run --tap-only -o out.txt subject_plain small-flood");
    HAS(said, TAPPED "--tap-only was asked for)");
    SAME(lines_of(said).size(), 1);
    check_each_number_once(shell.file("out.txt"), 1 << 18);
}

CASE(ptx_is_rebound_unless_the_driver_is_forced_to_compile_it)
{
    skip_if_ptx_is_too_new();
    Shell shell;
    SAME(shell("cuout run --prefix '{function}: ' subject_ptx"), "kernels::greet<int>: 42 hello\n");
    for (std::string variable : {"CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"}) {
        HAS(shell(variable + "=1 cuout run -o out.txt subject_plain both"), variable + " is set)");
        SAME(shell.file("out.txt"), "alpha 1\nbeta 2\n");
    }
}

FAULT_CASE(an_assert_lands_in_the_file_and_the_program_gets_its_error)
{
    Shell shell;
    SAME(shell("cuout run -o out.txt subject_plain assert"),
         "cudaErrorAssert\nstatus " + std::to_string(cudaErrorAssert % 256));
    HAS(shell.file("out.txt"), "before\n");
    HAS(shell.file("out.txt"), "Assertion `n == 7` failed.\n");
}

CASE(a_hung_kernels_text_is_live_and_a_signal_ends_the_program)
{
    SAME(Shell()("cuout run -o out.txt subject_plain hang & until [ -s out.txt ]; do sleep 0.05; done; kill $!; wait "
                 "$!; echo $?; cat out.txt"),
         "143\nwaiting\n");
}

CASE(children_share_the_file)
{
    Shell shell;
    SAME(shell("echo old >out.txt; cuout run -o out.txt bash -c 'cd /; RANK=0 subject_plain rank; RANK=1 subject_plain "
               "rank & "
               "RANK=2 subject_plain rank; wait'"),
         "");
    check_each_number_once(shell.file("out.txt"), 3 * 4096);
}

CASE(ranks_under_mpirun_lose_nothing)
{
    Shell shell;
    shell.needs("mpirun --version");
    const std::string mpirun =
        "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe -n 4 ";
    HAS(shell("cuout run -o %r.cuout " + mpirun + "subject_plain rank; cuout cat ?.cuout >merged; ls"),
        "0.cuout\n1.cuout\n2.cuout\n3.cuout\n");
    check_each_number_once(shell.file("merged"), 4 * 4096);
    shell(mpirun + "cuout run -o all.txt subject_plain rank");
    check_each_number_once(shell.file("all.txt"), 4 * 4096);
}

CASE(ranks_under_torchrun_lose_nothing)
{
    Shell shell;
    shell.needs("command -v torchrun");
    shell("cuout run -o %k.%r.txt torchrun --master-addr 127.0.0.1 --nproc-per-node 2 --no-python subject_plain rank");
    check_each_number_once(shell.file("numbers.0.txt") + shell.file("numbers.1.txt"), 2 * 4096);
}

CASE(cupy_is_rebound)
{
    Shell shell;
    shell.needs("python3 -m pip show cupy cupy-cuda12x cupy-cuda13x");
    SAME(shell("cuout run -o %k.txt python3 $SOURCES/frameworks.py cupy; cut -c6- greet.txt >numbers"), "");
    check_each_number_once(shell.file("numbers"), 100000);
}

CASE(triton_is_rebound)
{
    Shell shell;
    shell.needs("python3 -m pip show triton");
    SAME(shell("cuout run -o %k.txt python3 $SOURCES/frameworks.py triton; sed 's/.* //' show.txt >numbers"), "");
    check_each_number_once(shell.file("numbers"), 128);
}

CASE(jax_is_rebound)
{
    Shell shell;
    shell.needs("python3 -m pip show jax");
    std::string said = shell("cuout run -o out.txt python3 $SOURCES/frameworks.py jax; sed 's/.* //' out.txt >numbers");
    SAME(said.find("cuout"), std::string::npos);
    check_each_number_once(shell.file("numbers"), 128);
}

FAULT_CASE(pytorchs_index_assert_lands_in_the_file)
{
    Shell shell;
    shell.needs("python3 -m pip show torch");
    SAME(shell("cuout run -o out.txt --prefix default --limit 5 python3 $SOURCES/frameworks.py torch"),
         "262144\nCUDA error: device-side assert triggered\n");
    std::vector<std::string> lines = lines_of(shell.file("out.txt"));
    SAME(lines.size(), 6);
    for (size_t i = 0; i < 5; i++) {
        HAS(lines[i], "index out of bounds");
        size_t start = lines[i].find("thread: [") + strlen("thread: [");
        HAS(lines[i], " thread " + lines[i].substr(start, lines[i].find(']', start) - start) + "] ");
    }
    HAS(lines[5], "the limit held back 95 more");
}
