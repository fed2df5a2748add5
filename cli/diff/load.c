/* Reads both capture files at once, through the request's filters, and finds out whether each is complete. */
#include "load.h"

#include "../complain.h"
#include "../inputs.h"
#include "../show.h"
#include "parallel.h"
#include "util/error.h"

struct loader {
    struct request request; /* for this file alone */
    struct inputs inputs;
    struct recording *run;
    struct assembler assembler;
    struct tensor *tensor; /* the dump that the latest event completed */
    bool is_incomplete;
};

/* Sees each event before the filters do, so that a filter keeps or leaves out a dump as a whole. */
static void assemble(void *user, const struct event *event)
{
    struct loader *loader = user;
    loader->tensor = NULL;
    if (event->kind != EVENT_FRAME ||
        !(event->group.site->wire.flags & (CUOUT_DETAIL_SITE_TENSOR | CUOUT_DETAIL_SITE_TENSOR_PIECE)))
        return;
    uint64_t held = loader->assembler.bytes;
    loader->assembler.max_bytes = held + budget_left() + 1;
    int status = cuo_assemble(&loader->assembler, event, &loader->tensor);
    if (status == CUOUT_ERR_LIMIT)
        exceed_budget();
    need_memory(status != CUOUT_ERR_MEMORY);
    if (loader->assembler.bytes > held)
        spend(loader->assembler.bytes - held);
    else
        refund(held - loader->assembler.bytes);
    const char *name = loader->inputs.all->capture.blocks.name;
    bool lacks_elements = loader->tensor && loader->tensor->state == TENSOR_INCOMPLETE;
    if (status && !loader->is_incomplete)
        complain("%s: %s", name, cuo_error_text());
    else if (lacks_elements && !loader->is_incomplete)
        complain("%s lacks some elements of the tensor %s", name, loader->tensor->name);
    loader->is_incomplete |= status || lacks_elements;
}

static void *load(void *user)
{
    struct loader *loader = user;
    const struct capture *capture = &loader->inputs.all->capture;
    for (const struct event *event; (event = next_event(&loader->inputs));)
        if (event->kind == EVENT_FRAME && !cuo_is_tensor_piece(event->group.site))
            record(loader->run, event, capture->header.process, loader->tensor);
    return NULL;
}

/* Returns false if nothing in the file could be read. */
static bool finish(struct loader *loader)
{
    const struct capture *capture = &loader->inputs.all->capture;
    size_t unfinished = cuo_count_unfinished_dumps(&loader->assembler);
    bool is_readable = capture->info.oldest_version || !loader->inputs.status;
    if (capture->info.held_back)
        complain("the job that wrote %s had a rate limit, which held back %llu messages", capture->blocks.name,
                 capture->info.held_back);
    if (unfinished)
        complain("%s ends in the middle of %zu dump%s", capture->blocks.name, unfinished, unfinished > 1 ? "s" : "");
    loader->is_incomplete |= capture->info.held_back || unfinished;
    loader->is_incomplete |= close_inputs(&loader->inputs) != 0;
    cuo_assembler_free(&loader->assembler);
    return is_readable;
}

static bool filters_threads(const struct request *request)
{
    static const cuout_range all[3];
    const cuout_options *options = &request->parsed.options;
    return memcmp(options->block, all, sizeof all) != 0 || memcmp(options->thread, all, sizeof all) != 0;
}

static bool has_filter(const struct request *request)
{
    return filters_threads(request) || request->has_launch || request->has_rank || request->kernels.size ||
           request->sites.size || request->wants_nan || request->parsed.options.level;
}

/* Host code passes --block and --thread without matching them. The tap's text passes --launch and --kernel too. */
static bool has_match(const struct request *request, const struct recording *run)
{
    for (size_t i = 0; i < run->launches.count; i++) {
        int kind = (int)launch_at(run, i)->key.kind;
        bool only_passes = filters_threads(request) || (kind == TAP && (request->has_launch || request->kernels.size));
        if (kind == KERNEL || !only_passes)
            return true;
    }
    return false;
}

bool load_runs(const struct request *request, struct recording runs[SIDES], bool is_incomplete[SIDES])
{
    static struct loader loaders[SIDES];
    for (int side = GOOD; side < SIDES; side++) {
        struct loader *loader = &loaders[side];
        loader->run = &runs[side];
        loader->request = *request;
        loader->request.files += side;
        loader->request.file_count = 1;
        loader->request.output = NULL;
        open_inputs_with(&loader->inputs, &loader->request,
                         (struct input_hooks){.before_filters = assemble, .user = loader});
        loader->inputs.all->capture.wants_tensors = true;
        loader->inputs.hides_progress = side == GOOD;
    }
    if (loaders[GOOD].inputs.status || loaders[BAD].inputs.status)
        exit(failure_status);

    /* These filters note what they have seen, for a hint when nothing matches, and so need the files in turn. */
    if (request->has_launch || request->kernels.size || request->sites.size || request->wants_nan) {
        load(&loaders[BAD]);
        load(&loaders[GOOD]);
    } else {
        run_in_parallel(load, loaders, SIDES, sizeof *loaders);
    }

    bool are_readable = true;
    for (int side = GOOD; side < SIDES; side++) {
        are_readable &= finish(&loaders[side]);
        is_incomplete[side] = loaders[side].is_incomplete;
    }
    if (!are_readable)
        exit(failure_status);
    if (has_filter(request) && !has_match(request, &runs[GOOD]) && !has_match(request, &runs[BAD])) {
        complain("no message in either file matches the filters, so nothing was compared");
        return false;
    }
    if (request->output)
        choose_output(request->output, request->files, request->file_count);
    return true;
}
