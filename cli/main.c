/* The cuout command: chooses what to run. */
#include "cat.h"
#include "choice.h"
#include "complain.h"
#include "diff/diff.h"
#include "doctor.h"
#include "help.h"
#include "last.h"
#include "launches.h"
#include "request.h"
#include "run.h"
#include "show.h"
#include "stats.h"
#include "system.h"
#include "tensors.h"
#include "trace.h"
#include "util/words.h"
#include "where.h"

static enum command command_of(const char *word)
{
    struct span name = cuo_trim(word);
    if (cuo_is_word(name, "--help") || cuo_is_word(name, "-h") || cuo_is_word(name, "help"))
        show_help();
    if (cuo_is_word(name, "--version"))
        show_version();
    for (const struct unit_word *command = command_names; command->name; command++)
        if (cuo_is_word(name, command->name))
            return (enum command)command->factor;
    refuse_usage("\"%s\" is not a command; they are run, cat, stats, diff, trace, tensors, where and doctor", word);
}

int main(int count, char **words)
{
    static struct request request;
    prepare_process(&count, &words);
    if (count < 2)
        refuse_usage("a command is needed: run, cat, stats, diff, trace, tensors, where or doctor");
    enum command command = command_of(words[1]);
    if (CUO_WINDOWS && command == RUN)
        refuse_usage("run is only for Linux; on Windows, recompile the kernels with cuout/dropin.cuh");
    read_request(&request, command, count - 1, words + 1);
#ifndef _WIN32
    if (command == RUN)
        run_program(&request);
#endif
    int status = finish_output(command == CAT       ? run_cat(&request)
                               : command == DIFF    ? run_diff(&request)
                               : command == TRACE   ? run_trace(&request)
                               : command == TENSORS ? run_tensors(&request)
                               : command == WHERE   ? run_where(&request)
                               : command == STATS   ? (request.last ? run_last : run_stats)(&request)
                                                    : run_doctor());
    report_missing_launch(&request);
    report_unmatched_choices(&request);
    return status;
}
