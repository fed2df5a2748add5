/* The benchmark's rows for programs under `cuout run`. */
#include "bench.cuh"

/*
 * Runs `command`, and returns the rate that the subject printed. Any other text on stderr, such as a diagnostic that
 * the tap is in use, fails the benchmark. With `second`, the subject must print two rates.
 */
static double rate_of(const std::string &command, double *second = nullptr)
{
    char said[1024] = "", *end;
    FILE *pipe = popen((command + " 2>&1 >/dev/null").c_str(), "r");
    CHECK(fread(said, 1, sizeof said - 1, pipe));
    OK(pclose(pipe));
    double rate = strtod(said, &end);
    if (second)
        *second = strtod(end, &end);
    SAME(end, "\n");
    return rate;
}

static double flood_under_run(const char *path, unsigned lines)
{
    setenv("DESTINATION", path, 1);
    return rate_of("'" COMMAND "' run -o \"$DESTINATION\" '" SUBJECT "' flood " + std::to_string(lines));
}

static void report_times(const char *name, double alone, double under_run)
{
    fprintf(report, "%-52s %8.2f us; under cuout run %.2f us (%+.1f%%)\n", name, alone, under_run,
            100 * (under_run / alone - 1));
}

/* Times a subject alone and under `cuout run`. The two take turns, since a process's rate depends on the moment. */
static void compare_processes(const char *name, const std::string &subject, int turns = 3,
                              const std::string &options = "")
{
    const std::string commands[] = {subject, "'" COMMAND "' run " + options + subject};
    std::vector<double> us = medians_in_turns(2, turns, [&](size_t i) { return 1e6 / rate_of(commands[i]); });
    report_times(name, us[0], us[1]);
}

static void compare_paired_launches(const char *name, const std::string &options_and_subject)
{
    double through, straight = rate_of("'" COMMAND "' run " + options_and_subject + " paired 400", &through);
    report_times(name, 1e6 / straight, 1e6 / through);
}

void compare_unmodified(int workers, double built_in)
{
    TempFile file;
    flood_under_run(file.path.c_str(), BUILT_IN_FLOOD);
    check_flood(file, BLOCK);
    double ours = median_of(3, [] { return flood_under_run(destination, FLOOD); });
    row("unmodified flood under cuout run", workers, built_in / 1e6, ours / 1e6, "M lines/s", ours / built_in);
}

void compare_unmodified_launches()
{
    fputc('\n', report);
    compare_paired_launches("a launch, with no printf in the program", "'" SILENT_SUBJECT "'");
    compare_paired_launches("a launch, with a printf that never runs", "'" SUBJECT "'");
    compare_paired_launches("the same with names", "--prefix default '" SUBJECT "'");
    compare_processes("a launch and a wait", "'" SUBJECT "' waits 20000", 7);
    compare_processes("a launch that prints a line", "'" SUBJECT "' prints 20000");
    compare_processes("the same with names", "'" SUBJECT "' prints 20000", 3, "--prefix default ");
    const char *const formats[] = {"5 bytes",
                                   "206 bytes",
                                   "2,006 bytes",
                                   "209 bytes, with a %s",
                                   "206 bytes, in a variable",
                                   "31 bytes, as Triton's"};
    for (int kind = 0; kind < 6; kind++) /* in the order of subject.cu's enum */
        compare_processes(("a thread's line, format of " + std::string(formats[kind])).c_str(),
                          "'" SUBJECT "' alone" + std::to_string(kind) + " 1000");
}
