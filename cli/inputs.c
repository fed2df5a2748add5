/* Merges capture files by time, and applies the request's filters. */
#include "inputs.h"

#include "choice.h"
#include "complain.h"
#include "config/rule.h"
#include "decode/filter.h"
#include "launches.h"
#include "progress.h"
#include "run_lock.h"
#include "show.h"
#include "system.h"

#include <errno.h>

enum { PAUSE_MS = 20, EVENTS_BETWEEN_POLLS = 1024 };

static void pause_output(struct inputs *inputs)
{
    if (inputs->before_pause)
        inputs->before_pause(inputs->user);
    flush_output();
}

static void report(struct inputs *inputs)
{
    pause_output(inputs);
    complain("%s", cuo_error_text());
    inputs->status = EXIT_MISSING;
}

static bool is_before(const struct input *a, const struct input *b)
{
    return a->event.group.time != b->event.group.time ? a->event.group.time < b->event.group.time : a < b;
}

static void push(struct inputs *inputs, struct input *input)
{
    size_t at = inputs->ready_count++;
    for (; at && is_before(input, inputs->ready[(at - 1) / 2]); at = (at - 1) / 2)
        inputs->ready[at] = inputs->ready[(at - 1) / 2];
    inputs->ready[at] = input;
}

static struct input *pop(struct inputs *inputs)
{
    struct input **heap = inputs->ready, *first = heap[0], *last = heap[--inputs->ready_count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < inputs->ready_count; at = child) {
        child += child + 1 < inputs->ready_count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

/*
 * Reads an input's next event as cuo_capture_next does, and at the end of a followed file decides whether more can
 * come. Returns CUOUT_ERR_IO if the file has shrunk.
 */
static int read_input(struct input *input)
{
    struct capture *capture = &input->capture;
    const struct blocks *blocks = &capture->blocks;
    uint64_t size;
    int status = cuo_capture_next(capture, &input->event);
    if (status != CUOUT_ERR_TIMEOUT || !capture->follows)
        return status;
    if (cuo_file_size(blocks->fd, &size) && size < blocks->offset)
        return cuo_fail(CUOUT_ERR_IO, "%.700s has been emptied, perhaps by a new run", blocks->name);
    bool is_running = !input->is_own_runs && is_run_locked(blocks->fd);
    capture->expects_writers = is_running || !capture->has_ended;
    capture->follows = is_running || !cuo_capture_is_orphaned(capture);
    return cuo_capture_next(capture, &input->event); /* the run may have written more before its lock was free */
}

/*
 * Reads an input's next event, and then puts the input in `ready` or `waiting`, or frees it at its end. Skips syncs if
 * there are several files, since one job's sync says nothing about another job.
 */
static void advance(struct inputs *inputs, struct input *input)
{
    int status;
    do {
        status = read_input(input);
        if (status && status != CUOUT_END && status != CUOUT_ERR_TIMEOUT &&
            !(inputs->is_rewound && inputs->status && status != CUOUT_ERR_MEMORY))
            report(inputs);
    } while (status == CUOUT_ERR_DAMAGED || status == CUOUT_ERR_VERSION ||
             (!status && input->event.kind == EVENT_SYNC && inputs->request->file_count > 1));
    if (!status) {
        push(inputs, input);
    } else if (status == CUOUT_ERR_TIMEOUT) {
        inputs->waiting[inputs->waiting_count++] = input;
    } else {
        if (inputs->hooks.at_end)
            inputs->hooks.at_end(inputs->hooks.user, &input->capture);
        cuo_capture_free(&input->capture);
    }
}

static _Noreturn void fail_to_copy(const struct blocks *blocks)
{
    complain("cannot copy %s to a temporary file, to read it twice: %s; save it, and give the file's name",
             blocks->name, strerror(errno));
    exit(EXIT_MISSING);
}

void open_inputs(struct inputs *inputs, const struct request *request)
{
    open_inputs_with(inputs, request, (struct input_hooks){0});
}

void open_inputs_with(struct inputs *inputs, const struct request *request, struct input_hooks hooks)
{
    size_t count = request->file_count;
    bool sized = true, has_stdin = false, has_other_files = false;
    *inputs = (struct inputs){request, hooks, .all = calloc(count, sizeof *inputs->all),
                              .ready = calloc(count, sizeof(void *)), .waiting = calloc(count, sizeof(void *))};
    need_memory(inputs->all && inputs->ready && inputs->waiting);
    allow_many_files();
    for (size_t i = 0; i < count; i++) {
        struct input *input = &inputs->all[i];
        struct blocks *blocks = &input->capture.blocks;
        bool is_stdin = !strcmp(request->files[i], "-");
        if (is_stdin && (has_stdin || cuo_file_is_terminal(cuo_stream_fd(stdin))))
            refuse_usage("- can be given once, and needs a file or a pipe on the standard input");
        has_stdin |= is_stdin;
        *blocks = (struct blocks){.name = is_stdin ? "the standard input" : request->files[i]};
        blocks->fd = cuo_stream_fd(stdin);
        int error = is_stdin ? 0 : cuo_file_open(blocks->name, &blocks->fd);
        if (error) {
            cuo_set_error("cannot open %.700s: %s", blocks->name, cuo_strerror(error));
            report(inputs);
            continue;
        }
        uint64_t size;
        sized &= input->is_regular = cuo_file_size(blocks->fd, &size);
        blocks->non_blocking = !input->is_regular;
        if (hooks.takes_file && input->is_regular && !is_stdin && hooks.takes_file(hooks.user, blocks->name)) {
            cuo_file_close(blocks->fd);
            has_other_files = true;
            continue;
        }
        if (hooks.will_rewind && (is_stdin || !input->is_regular) && !(blocks->copy = tmpfile()))
            fail_to_copy(blocks);
        input->is_open = true;
        input->capture.take_timeline = hooks.timeline ? cuo_timeline_take : NULL;
        input->capture.timeline = hooks.timeline;
        inputs->total_bytes = sized ? inputs->total_bytes + size : 0;
        input->capture.follows = input->capture.expects_writers = request->follows && input->is_regular;
        input->is_own_runs = input->capture.follows && is_own_runs_file(blocks->fd);
        inputs->waiting[inputs->waiting_count++] = input;
    }
    if (request->output && !inputs->waiting_count && !has_other_files) /* a typo in a name must not empty the output */
        exit(EXIT_MISSING);
    if (request->output)
        choose_output(request->output, request->files, count);
    if (request->parsed.stream == stderr)
        choose_standard_error();
}

void rewind_inputs(struct inputs *inputs)
{
    inputs->hooks = (struct input_hooks){0};
    inputs->is_rewound = true;
    inputs->events = 0;
    for (struct input *input = inputs->all; input < inputs->all + inputs->request->file_count; input++) {
        struct blocks blocks = input->capture.blocks;
        if (!input->is_open)
            continue;
        if (blocks.copy && (ferror(blocks.copy) || fflush(blocks.copy) || fseek(blocks.copy, 0, SEEK_SET)))
            fail_to_copy(&blocks);
        if (blocks.copy)
            blocks.fd = cuo_stream_fd(blocks.copy);
        else
            cuo_file_close(blocks.fd);
        int error = blocks.copy ? 0 : cuo_file_open(blocks.name, &blocks.fd);
        if (error) {
            cuo_set_error("cannot open %.700s again: %s", blocks.name, cuo_strerror(error));
            report(inputs);
            continue;
        }
        input->capture = (struct capture){.blocks = {.fd = blocks.fd, .name = blocks.name}};
        inputs->waiting[inputs->waiting_count++] = input;
    }
}

static void poll_waiting(struct inputs *inputs)
{
    size_t count = inputs->waiting_count;
    inputs->waiting_count = 0;
    for (size_t i = 0; i < count; i++)
        advance(inputs, inputs->waiting[i]);
}

static void update_progress(const struct inputs *inputs)
{
    uint64_t done = 0;
    if (inputs->hides_progress || inputs->request->follows)
        return;
    for (size_t i = 0; i < inputs->request->file_count; i++)
        done += inputs->all[i].capture.blocks.offset;
    show_progress(done, inputs->total_bytes);
}

/*
 * Returns the input with the earliest event, or NULL after the last. Waits until every input has an event, since any of
 * them may be the earliest. Under --follow, waits only until one input has.
 */
static struct input *next_input(struct inputs *inputs)
{
    if (inputs->current)
        advance(inputs, inputs->current);
    if (inputs->events++ % EVENTS_BETWEEN_POLLS == 0) {
        poll_waiting(inputs);
        update_progress(inputs);
    }
    while (inputs->waiting_count && !(inputs->request->follows && inputs->ready_count)) {
        pause_output(inputs);
        if (inputs->waiting[0]->is_regular)
            cuo_sleep(PAUSE_MS * CUO_MS);
        else
            cuo_file_wait(inputs->waiting[0]->capture.blocks.fd, PAUSE_MS);
        poll_waiting(inputs);
        update_progress(inputs);
    }
    return inputs->current = inputs->ready_count ? pop(inputs) : NULL;
}

/* The tap's text can be from any launch. */
static bool may_be_from(uint64_t launch, const struct message_group *group)
{
    struct origin origin = cuo_origin_of(group);
    bool may_be = origin.launch == launch || cuo_is_tapped(&origin);
    if (may_be)
        see_chosen_launch();
    else if (origin.device >= 0)
        see_launch(origin.launch);
    return may_be;
}

static bool passes(const struct request *request, struct event *event)
{
    cuout_rule rule = request->policy.rule;
    if (event->kind == EVENT_SYNC)
        return true;
    if (request->has_rank && event->group.rank != request->rank)
        return false;
    if ((request->has_launch && !may_be_from(request->launch, &event->group)) || !choose_messages(request, event))
        return false;
    if (event->kind == EVENT_SUMMARY) { /* a summary covers many threads, so only the level applies */
        rule = (cuout_rule){0};
        cuo_rule_set_level(&rule, request->parsed.options.level);
    }
    return cuo_filter_group(&rule, &event->group);
}

struct event *next_event(struct inputs *inputs)
{
    struct input *input;
    do {
        if ((input = next_input(inputs)) && inputs->hooks.before_filters)
            inputs->hooks.before_filters(inputs->hooks.user, &input->event);
    } while (input && !passes(inputs->request, &input->event));
    if (!input)
        clear_progress();
    else if (inputs->hooks.timeline)
        need_memory(cuo_timeline_see_message(inputs->hooks.timeline, &input->capture, &input->event));
    return input ? &input->event : NULL;
}

int close_inputs(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->request->file_count; i++) {
        const struct capture *capture = &inputs->all[i].capture;
        const cuout_capture_info *info = &capture->info;
        if (info->dropped || info->refused || info->unfinished || info->damaged) {
            cuo_set_error("the job that wrote %.700s lost messages: %llu dropped, %llu refused, %llu cut short by a "
                          "fault or exit, "
                          "%llu overwritten",
                          capture->blocks.name, info->dropped, info->refused, info->unfinished, info->damaged);
            report(inputs);
        }
        if (info->newer)
            complain("%llu of the dropped messages needed a newer cuout than that job ran with", info->newer);
    }
    free(inputs->all);
    free(inputs->ready);
    free(inputs->waiting);
    return inputs->status;
}
