/* `cuout run` beside NVIDIA's tools and PyTorch's profiler. With either command first, both do their work. */
#include "shell.cuh"

/* Runs the subject's flood under `tool` in both orders, and checks its text and what the tool says. */
static void check_beside(const std::string &tool, const std::vector<std::string> &words)
{
    const std::string run = "cuout run -o %k.txt ";
    for (const std::string &command : {run + tool, tool + run}) {
        Shell shell;
        shell.needs("command -v " + tool.substr(0, tool.find(' ')));
        std::string said = shell(command + "$(command -v subject_plain) small-flood alpha");
        fprintf(stderr, "%s\n%s\n", command.c_str(), said.c_str());
        for (const std::string &word : words)
            HAS(said, word);
        SAME(said.find("cuout: "), std::string::npos);
        SAME(said.find("cuout_"), std::string::npos);
        SAME(shell.file("alpha.txt"), "alpha 1\n");
        check_each_number_once(shell.file("numbers.txt"), 1 << 18);
    }
}

/* While ncu profiles, other processes on the GPU stand still, so its cases run alone. */
FAULT_CASE(ncu_profiles_the_programs_kernels_in_one_pass)
{
    check_beside("ncu --metrics gpu__time_duration.sum ",
                 {"Profiling \"numbers(unsigned int)\" - 0", "gpu__time_duration.sum"});
}

FAULT_CASE(ncu_profiles_the_programs_kernels_in_many_passes)
{
    check_beside("ncu --section SpeedOfLight ", {"Profiling \"numbers(unsigned int)\" - 0", " passes", "Duration"});
}

CASE(compute_sanitizer_finds_no_error_of_cuouts)
{
    check_beside("compute-sanitizer ", {"ERROR SUMMARY: 0 errors"});
}

/* The sanitizer stops the kernel, as a fault would. */
FAULT_CASE(compute_sanitizer_finds_the_programs_error)
{
    Shell shell;
    shell.needs("command -v compute-sanitizer");
    HAS(shell("cuout run -o out.txt compute-sanitizer subject_plain overrun"), "Invalid __global__ write");
    SAME(shell.file("out.txt"), "about to overrun\n");
}

/* The debugger stops the whole GPU. */
FAULT_CASE(cuda_gdb_stops_in_a_kernel)
{
    check_beside("cuda-gdb -nx -batch -x $SOURCES/stop_in_alpha.gdb --args ",
                 {"CUDA thread hit", "alpha", "exited normally"});
}

CASE(pytorchs_profiler_records_every_kernel)
{
    Shell shell;
    shell.needs("python3 -c 'import importlib.util as u; assert u.find_spec(\"torch\") and u.find_spec(\"cupy\")'");
    SAME(shell("cuout run -o out.txt python3 $SOURCES/frameworks.py profiler 2>said; grep cuout: said; true"), "1 1\n");
    check_each_number_once(shell.file("out.txt"), 100000);
}

CASE(cupti_is_never_loaded_and_an_injection_is_left_alone)
{
    Shell shell;
    SAME(shell("CUDA_INJECTION64_PATH='" PROFILER "' LD_DEBUG=files LD_DEBUG_OUTPUT=loads cuout run -o out.txt "
               "subject_plain small-flood; cat loads.* | grep -oE 'libcupti|libcuout-builtin' | sort -u"),
         "libcuout-builtin\nstderr: the profiler has started\n");
    check_each_number_once(shell.file("out.txt"), 1 << 18);
}

CASE(one_line_tells_of_a_driver_that_was_started_unseen)
{
    Shell shell;
    shell.needs("command -v python3");
    const std::string load = "cuout run python3 -c 'import ctypes; driver = ctypes.CDLL(\"libcuda.so.1\"); ";
    SAME(shell(load + "'"), "");
    SAME(shell(load + "driver.cuInit(0)'"), "");
    std::string said = shell(load + "libc = ctypes.CDLL(\"libc.so.6\"); libc.dlsym.restype = ctypes.c_void_p; "
                                    "ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)("
                                    "libc.dlsym(ctypes.c_void_p(driver._handle), b\"cuInit\"))(0)'");
    HAS(said, "stderr: cuout: this process's printf text was not captured");
    SAME(lines_of(said).size(), 1);
}
