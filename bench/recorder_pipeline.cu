/* The benchmark's rows for a pipeline that does little but wait, with a note at each wait. It is built for Hopper. */
#include "../tests/gpu/pipeline.cuh"
#include "recorder.cuh"

#include <glob.h>
#include <sys/stat.h>

/* Returns the MiB of memory that this process's notes file takes. */
static double notes_mib()
{
    glob_t found;
    struct stat file;
    const char *folder = getenv("CUOUT_NOTES_DIR");
    std::string pattern = (folder ? folder : "/dev/shm") + ("/cuout-" + std::to_string(getpid())) + "-*.notes";
    OK(glob(pattern.c_str(), 0, nullptr, &found));
    OK(stat(found.gl_pathv[0], &file));
    globfree(&found);
    return file.st_blocks * 512.0 / (1 << 20);
}

void compare_noted_pipelines(int multiprocessors)
{
    enum { SILENT, NOTED, SWITCHED_OFF, VARIANTS };
    unsigned *sums = mapped<unsigned>(multiprocessors);
    fprintf(report, "\n%-28s %10s %10s %7s %12s %8s %10s\n", "pipeline, a note a wait", "silent ms", "noted ms",
            "ratio", "switched off", "added", "notes MiB");
    for (int rounds : {60000, 600000}) {
        std::vector<double> ms = medians_in_turns(VARIANTS, 5, [&](size_t variant) {
            auto kernel = variant == SILENT ? run_pipeline<false> : run_pipeline<true>;
            OK(cuout_set_notes(variant != SWITCHED_OFF));
            std::fill_n(sums, multiprocessors, 0);
            double taken = time_on_gpu([&] { kernel<<<multiprocessors, PIPELINE_THREADS>>>({rounds}, sums); });
            SAME(std::count(sums, sums + multiprocessors, (unsigned)(rounds * (rounds - 1ull) / 2)), multiprocessors);
            if (variant == NOTED)
                CHECK(is_noted("done after " + std::to_string(rounds) + " rounds"));
            return taken;
        });
        fprintf(report, "  %6d rounds %12s %10.2f %10.2f %6.2fx %12.2f %+7.1f%% %10.1f\n", rounds, "", ms[SILENT],
                ms[NOTED], ms[NOTED] / ms[SILENT], ms[SWITCHED_OFF], percent_over(ms[SWITCHED_OFF], ms[SILENT]),
                notes_mib());
    }
    OK(cuout_set_notes(1));
}
