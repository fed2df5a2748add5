/* Opens the two outputs that cuout makes for itself: the initial default, and the one for its notices. */
#include "runtime/own_outputs.h"

#include "runtime/source.h"
#include "runtime/table.h"

static struct buffer opened; /* paths, each with a NUL. A second start in one process adds to the first one's file. */

static bool was_opened(const char *path)
{
    size_t at = 0;
    while (at < opened.size && strcmp(opened.bytes + at, path) != 0)
        at += strlen(opened.bytes + at) + 1;
    return at < opened.size;
}

static int open_initial_output(void)
{
    const struct settings *settings = &cuo.settings;
    struct sink *sink;
    int status =
        settings->to_debugger ? cuo_sink_open_debugger(&sink)
        : settings->stream
            ? cuo_sink_open_standard(&sink, settings->stream)
            : cuo_sink_open_path(&sink, settings->path,
                                 was_opened(settings->path) || settings->policy.appends ? OPEN_KEEPING : OPEN_FOR_RUN);
    if (status)
        return cuo_fail(status, "CUOUT_OUTPUT: %s", cuo_error_text());
    if (sink->only_text && settings->policy.captures) {
        cuo_sink_close(sink);
        return cuo_fail(CUOUT_ERR_INVALID, "CUOUT_FORMAT is capture, and the output is the debugger, which takes only "
                                           "text; set CUOUT_OUTPUT to a path");
    }
    if (!settings->stream && !settings->to_debugger && !was_opened(settings->path))
        cuo_buffer_append(&opened, settings->path, strlen(settings->path) + 1);
    sink->stands_in = settings->stream && cuo_run_start();
    if ((status = cuo_table_add(&cuo.initial, sink, &settings->policy)))
        return status;
    cuo.current = cuo.initial;
    cuo.initial->anywhere = true;
    cuo_post_news(cuo.initial);
    return CUOUT_OK;
}

int cuo_own_outputs_open(void)
{
    const struct settings *settings = &cuo.settings;
    cuo.notices = (struct output){0};
    cuo_policy_read(&cuo.notices.policy, NULL, true, NULL);
    int status = settings->on_error
                     ? cuo_sink_open_error_callback(&cuo.notices.sink, settings->on_error, settings->on_error_user)
                     : cuo_sink_open_standard(&cuo.notices.sink, stderr);
    if (!status && (status = open_initial_output()))
        cuo_sink_close(cuo.notices.sink);
    return status;
}

int cuo_outputs_close_all(void)
{
    struct saved_error problem = {0};
    cuo.current = NULL;
    for (int slot = 0; slot < CUOUT_OUTPUT_SLOTS; slot++)
        if (cuo.outputs[slot])
            cuo_error_keep_first(&problem, cuo_table_remove(cuo.outputs[slot]));
    cuo_sink_close(cuo.notices.sink);
    return cuo_error_restore(&problem);
}
