/* Writes a good and a bad run, and calls cuout diff on them. */
#ifndef DIFF_RUNS_H
#define DIFF_RUNS_H

#include "frame_file.h"

static const char *const paths[] = {"good.cuout", "bad.cuout"};

/* Runs the statement twice, to write each file. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared */
#define EACH_RUN(bad) for (int bad = 0; bad < 2 && (begin_job(paths[bad], -1), true); bad++, end_job())

static inline struct outcome diff_with(const char *options)
{
    char script[256];
    snprintf(script, sizeof script, "cuout diff %s good.cuout bad.cuout", options);
    return run_shell(script);
}

/* Returns the report, after checking the exit status and that there was no complaint. */
static inline const char *report_of(const char *options, int status)
{
    struct outcome outcome = diff_with(options);
    if (outcome.status != status || *outcome.err)
        fail_msg("cuout diff %s exited with %d, not %d:\n%s%s", options, outcome.status, status, outcome.out,
                 outcome.err);
    return outcome.out;
}

#define SAME(options) report_of(options, 0)
#define DIFFERENT(options) report_of(options, 1)

static inline cuout_output *open_run(int bad, cuout_options options)
{
    cuout_output *out;
    options.struct_size = sizeof options;
    OK(cuout_open_path(&out, paths[bad], &options));
    return out;
}

static inline const struct site *int_site(int line, const char *format)
{
    return site_at("k.cu", line, format, "i", 0);
}

static inline void put_iteration(long long launch, int number, float value)
{
    PUT(FROM(.launch = launch), site_at("k.cu", 1, "%d %f", "if", 0), {number}, {.f = value});
}

#endif
