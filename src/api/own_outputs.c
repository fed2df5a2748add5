/* Opens the two outputs that cuout makes for itself: the initial default, and the one for its diagnostics. */
#include "api/own_outputs.h"

#include "output/diagnostics.h"
#include "output/life_cycle.h"
#include "output/table.h"

static struct buffer opened; /* paths, each with a NUL. A second start in one process adds to the first one's file. */

static bool has_wrappers; /* atomic: libcuout-dropin flushes where the driver would */

static bool was_opened(const char *path)
{
    size_t at = 0;
    while (at < opened.size && strcmp(opened.bytes + at, path) != 0)
        at += strlen(opened.bytes + at) + 1;
    return at < opened.size;
}

static bool remember(const char *path)
{
    cuo_lock_outputs(); /* against a fork */
    bool added = cuo_buffer_append(&opened, path, strlen(path) + 1);
    cuo_unlock_outputs();
    return added;
}

static int open_initial_output(const struct settings *settings)
{
    struct sink *sink;
    int status =
        settings->to_debugger ? cuo_sink_open_debugger(&sink)
        : settings->stream
            ? cuo_sink_open_standard(&sink, settings->stream)
            : cuo_sink_open_path(&sink, settings->path,
                                 was_opened(settings->path) || settings->policy.appends ? OPEN_KEEPING : OPEN_FOR_RUN);
    if (status)
        return cuo_fail(status, "CUOUT_OUTPUT: %s", cuo_error_text());
    if (sink->only_text && settings->policy.style.encoder->is_binary) {
        cuo_sink_close(sink);
        return cuo_fail(CUOUT_ERR_INVALID, "CUOUT_FORMAT is capture, and the output is the debugger, which takes only "
                                           "text; set CUOUT_OUTPUT to a path");
    }
    if (!settings->stream && !settings->to_debugger && !was_opened(settings->path) && !remember(settings->path)) {
        cuo_sink_close(sink);
        return cuo_out_of_memory();
    }
    sink->is_standard = true;
    sink->replaces_driver = settings->stream && (cuo_run_start() || cuo_load(&has_wrappers));
    struct output *initial;
    if (!(status = cuo_output_open(&initial, sink, &settings->policy, settings)))
        cuo_output_make_default(initial);
    return status;
}

int cuo_own_outputs_open(const struct settings *settings)
{
    struct sink *sink;
    if (!cuo_diagnostics_prepare())
        return cuo_out_of_memory();
    int status = settings->on_error ? cuo_sink_open_error_callback(&sink, settings->on_error, settings->on_error_user)
                                    : cuo_sink_open_standard(&sink, stderr);
    if (status)
        return status;
    cuo_diagnostics_open(sink);
    if ((status = open_initial_output(settings)))
        cuo_diagnostics_close();
    return status;
}

void cuo_own_outputs_replace_driver(const struct settings *settings)
{
    cuo_lock_outputs();
    cuo_store(&has_wrappers, true);
    cuo_store(&cuo_initial_output()->sink->replaces_driver, settings->stream != NULL);
    cuo_unlock_outputs();
}

int cuo_outputs_close_all(void)
{
    struct saved_error error = {0};
    cuo_outputs_clear_default();
    for (struct output *out = cuo_next_output(NULL), *next; out; out = next) {
        next = cuo_next_output(out);
        cuo_error_keep_first(&error, cuo_output_destroy(out, &(struct finish_event){0}));
    }
    cuo_diagnostics_close();
    return cuo_error_restore(&error);
}
