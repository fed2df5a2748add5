/* The public calls that open outputs. None of them calls CUDA. */
#include "api/runtime.h"
#include "capture/encoder.h"
#include "drain/flush.h"
#include "output/life_cycle.h"

#include <cuout/detail/table.h>

enum kind { A_FILE, NO_FILE, PROGRAM_CAN_BLOCK };

/* Checks the options and enters the runtime. This comes before a sink is made, since opening a path empties its file.
 */
static int begin_open(cuout_output **named, const cuout_options *options, enum kind kind, const char *path,
                      struct policy *policy)
{
    if (!named)
        return cuo_fail(CUOUT_ERR_INVALID, "the place for the new output is NULL");
    *named = NULL;
    int status = cuo_policy_read(policy, options, kind == PROGRAM_CAN_BLOCK, path);
    if (!status && policy->style.encoder->is_binary && kind != A_FILE)
        return cuo_fail(CUOUT_ERR_INVALID, "CUOUT_CAPTURE is for a path, a FILE or a descriptor");
    return status ? status : cuo_enter();
}

/* Opens an output on `*sink`, unless `status` says that the sink could not be made, and leaves the runtime. */
static int end_open(cuout_output **named, int status, struct sink *const *sink, const struct policy *policy)
{
    struct output *out;
    if (!status && !(status = cuo_output_open(&out, *sink, policy, cuo_settings()))) {
        cuo_await_start(out);
        *named = cuo_name_of(out);
    }
    cuo_leave();
    return status;
}

int cuout_open_path(cuout_output **out, const char *path, const cuout_options *options)
{
    struct policy policy;
    struct sink *sink;
    int status = begin_open(out, options, A_FILE, path, &policy);
    return status ? status
                  : end_open(out, cuo_sink_open_path(&sink, path, policy.appends ? OPEN_KEEPING : OPEN_EMPTYING), &sink,
                             &policy);
}

#ifdef _WIN32
int cuout_detail_open_stream(cuout_output **out, const cuout_detail_stream_of *stream, const cuout_options *options)
{
    struct policy policy;
    struct sink *sink;
    int status = begin_open(out, options, A_FILE, NULL, &policy);
    return status ? status : end_open(out, cuo_sink_open_stream(&sink, stream), &sink, &policy);
}

int cuout_detail_open_fd(cuout_output **out, int fd, void *handle, const cuout_options *options)
{
    struct policy policy;
    struct sink *sink;
    char name[32];
    snprintf(name, sizeof name, "descriptor %d", fd);
    int status = begin_open(out, options, A_FILE, NULL, &policy);
    return status ? status : end_open(out, cuo_sink_open_handle(&sink, handle, name), &sink, &policy);
}

int cuout_open_win32_handle(cuout_output **out, void *handle, const cuout_options *options)
{
    struct policy policy;
    struct sink *sink;
    int status = begin_open(out, options, A_FILE, NULL, &policy);
    return status ? status : end_open(out, cuo_sink_open_handle(&sink, handle, "the HANDLE"), &sink, &policy);
}
#else
int cuout_open_stdio(cuout_output **out, FILE *file, const cuout_options *options)
{
    struct policy policy;
    struct sink *sink;
    int status = begin_open(out, options, A_FILE, NULL, &policy);
    return status ? status : end_open(out, cuo_sink_open_stdio(&sink, file), &sink, &policy);
}

int cuout_open_fd(cuout_output **out, int fd, const cuout_options *options)
{
    struct policy policy;
    struct sink *sink;
    int status = begin_open(out, options, A_FILE, NULL, &policy);
    return status ? status : end_open(out, cuo_sink_open_fd(&sink, fd), &sink, &policy);
}
#endif

int cuout_open_debugger(cuout_output **out, const cuout_options *options)
{
    struct policy policy;
    struct sink *sink;
    int status = begin_open(out, options, NO_FILE, NULL, &policy);
    return status ? status : end_open(out, cuo_sink_open_debugger(&sink), &sink, &policy);
}

int cuout_open_memory(cuout_output **out, const cuout_options *options)
{
    struct policy policy;
    struct sink *sink;
    int status = begin_open(out, options, NO_FILE, NULL, &policy);
    return status ? status : end_open(out, cuo_sink_open_memory(&sink, policy.memory_bytes), &sink, &policy);
}

int cuout_detail_open_blocks(cuout_output **out, const cuout_options *options)
{
    enum { LEAST_BLOCKS = 32 }; /* a full output drops a whole block, which must be a small part of what it holds */
    struct policy policy;
    struct sink *sink;
    int status = begin_open(out, options, A_FILE, NULL, &policy); /* which allows CUOUT_CAPTURE */
    if (status)
        return status;
    policy.style = (struct style){&cuo_message_blocks_encoder, .block_bytes = policy.memory_bytes / LEAST_BLOCKS + 1};
    return end_open(out, cuo_sink_open_memory(&sink, policy.memory_bytes), &sink, &policy);
}

int cuout_open_callback(cuout_output **out, cuout_callback callback, void *user, const cuout_options *options)
{
    struct policy policy;
    struct sink *sink;
    int status = begin_open(out, options, PROGRAM_CAN_BLOCK, NULL, &policy);
    return status ? status : end_open(out, cuo_sink_open_callback(&sink, callback, user), &sink, &policy);
}

int cuout_open_batch_callback(cuout_output **out, cuout_batch_callback callback, void *user,
                              const cuout_options *options)
{
    struct policy policy;
    struct sink *sink;
    int status = begin_open(out, options, PROGRAM_CAN_BLOCK, NULL, &policy);
    return status ? status : end_open(out, cuo_sink_open_batch_callback(&sink, callback, user, false), &sink, &policy);
}

int cuout_open_parallel_callback(cuout_output **out, cuout_batch_callback callback, void *user,
                                 const cuout_options *options)
{
    struct policy policy;
    struct sink *sink = NULL;
    int status = begin_open(out, options, PROGRAM_CAN_BLOCK, NULL, &policy);
    if (status)
        return status;
    status = cuo_style_reorders(&policy.style)
                 ? cuo_fail(CUOUT_ERR_INVALID, "a parallel callback gets batches in any order, so it takes neither "
                                               "whole_lines nor sorted; use cuout_open_batch_callback")
                 : cuo_sink_open_batch_callback(&sink, callback, user, true);
    return end_open(out, status, &sink, &policy);
}

int cuout_open_queue(cuout_output **out, const cuout_options *options)
{
    struct policy policy;
    struct sink *sink;
    int status = begin_open(out, options, PROGRAM_CAN_BLOCK, NULL, &policy);
    return status ? status
                  : end_open(out, cuo_sink_open_queue(&sink, policy.memory_bytes, policy.record_bytes), &sink, &policy);
}
