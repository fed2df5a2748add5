/* cuout_dump, which sends a tensor from a stream. */
#include "api/runtime.h"
#include "attach/attach.h"
#include "dump/launch.h"
#include "output/life_cycle.h"

/* A graph can be replayed when another output is the default, so it sends elements that today's may not want. */
static int choose_output(struct dump_plan *plan, cuout_output *named, struct context *context, bool is_in_capture)
{
    struct output *out = NULL;
    int status = named ? cuo_output_ref(named, &out) : CUOUT_OK;
    if (status)
        return status;
    cuo_lock_outputs();
    if (out && !(status = cuo_output_check_open(out)))
        cuo_output_use_in(out, context);
    plan->output = out ? out->id : 0;
    plan->summary.has_pieces &=
        (out ? out : cuo_default_output())->policy.style.encoder->is_binary || (!out && is_in_capture);
    cuo_unlock_outputs();
    if (out)
        cuo_output_unref(out);
    return status;
}

static int dump_in(const struct dump_place *place, struct dump_plan *plan, cuout_output *out, CUstream stream)
{
    struct context *context;
    struct context_scope scope = cuo_context_enter(place->handle);
    int status = cuo_attach_without_units(&context, CUO_NEVER);
    if (!status && !(status = choose_output(plan, out, context, place->is_in_capture))) {
        plan->control = context->control;
        status = cuo_launch_dump(plan, stream);
    }
    cuo_context_leave(scope);
    return status;
}

int cuout_dump(cuout_output *out, const char *name, const cuout_tensor *tensor, int flags, struct CUstream_st *stream)
{
    struct dump_plan plan;
    struct extent extent;
    struct dump_place place;
    if (flags & ~CUOUT_SUMMARY_ONLY)
        return cuo_fail(CUOUT_ERR_INVALID, "the dump's flags are %d; they take 0 or CUOUT_SUMMARY_ONLY", flags);
    int status = cuo_plan_dump(&plan, &extent, name, tensor);
    if (status || (status = cuo_enter()))
        return status;
    plan.summary.has_pieces = !(flags & CUOUT_SUMMARY_ONLY);
    if (!(status = cuo_find_dump_place(&place, stream, name, plan.bytes ? &extent : NULL))) {
        status = dump_in(&place, &plan, out, stream);
        cuo_leave_dump_place(&place);
    }
    cuo_leave();
    return status;
}
