/* cuout cat: renders capture files through the same steps as a live output. */
#include "cat.h"

#include "complain.h"
#include "earliest.h"
#include "encode/encode.h"
#include "encode/rate_limiter.h"
#include "encode/reorder.h"
#include "inputs.h"
#include "show.h"

enum { BUFFER_TEXT = 128 << 10 };

struct cat {
    struct style style;
    struct renderer renderer;
    struct rendered_buffer rendered;
    struct reorder_stage reorder;
    struct rate_limiters limiters;
    struct prefix kernel_prefix;
    struct line_watch lines;
    struct earliest earliest; /* under --first */
    bool reported_overflow;
};

static size_t write_rendered(void *user, const struct rendered_buffer *rendered)
{
    struct cat *cat = user;
    cuo_prefix_first_cuts_line(&cat->lines, rendered);
    show_bytes(cuo_span_of(&rendered->text));
    return cuo_rendered_count(rendered);
}

static void write_text(void *user)
{
    struct cat *cat = user;
    if (cuo_style_reorders(&cat->style))
        cuo_reorder_add(&cat->reorder, &cat->rendered);
    else
        write_rendered(cat, &cat->rendered);
    cuo_rendered_clear(&cat->rendered);
    need_memory(!cat->reorder.dropped);
    if (cat->reorder.overflowed && !cat->reported_overflow)
        complain("--sort-memory is used up, so %s",
                 cat->style.sorts ? "the text comes in sorted runs" : "some lines are cut");
    cat->reported_overflow = cat->reorder.overflowed;
}

static void flush_text(struct cat *cat, bool ends_lines)
{
    write_text(cat);
    if (cuo_style_reorders(&cat->style))
        cuo_reorder_flush(&cat->reorder, ends_lines);
    need_memory(!cat->reorder.dropped);
}

static void add_frame(struct cat *cat, struct event *event, uint64_t limit)
{
    struct message_group *group = &event->group;
    if (limit && !(group->site->wire.flags & (CUOUT_DETAIL_SITE_FAILURE | CUOUT_DETAIL_SITE_RECORD)))
        cuo_limiters_admit(&cat->limiters, (struct rate){limit, 1000 * CUO_MS}, group, &event->sender);
    need_memory(!group->count || cuo_encode_group(&cat->style, &cat->renderer, group, &cat->rendered));
}

static void add_summaries(struct cat *cat)
{
    struct rate_limiter *limiter;
    for (size_t i = 0; (limiter = cuo_limiter_at(&cat->limiters, i)); i++) {
        char line[CUO_SUMMARY_BYTES];
        if (!limiter->held)
            continue;
        struct origin origin = cuo_limiter_summarise(limiter, line);
        need_memory(cuo_encode_line(&cat->style, line, &origin, &cat->rendered));
    }
}

int run_cat(const struct request *request)
{
    static struct cat cat;
    struct inputs inputs;
    open_inputs(&inputs, request);
    cat.style = request->policy.style;
    cat.style.hex = !request->raw && output_is_terminal();
    cat.style.prefix.coloured = cuo_wants_colour(request->policy.color, output_is_terminal());
    cat.reorder = (struct reorder_stage){.style = &cat.style, .write = write_rendered, .user = &cat};
    if (!strcmp(request->parsed.prefix, CUOUT_DEFAULT_PREFIX) &&
        !cuo_prefix_parse(&cat.kernel_prefix, (struct span){CUO_KERNEL_PREFIX, strlen(CUO_KERNEL_PREFIX)}, "--prefix"))
        cat.style.fileless_prefix = &cat.kernel_prefix;
    cuo_encode_begin(&cat.style, false, &cat.rendered);
    inputs.before_pause = write_text;
    inputs.user = &cat;
    inputs.hides_progress = output_is_terminal() && !cat.style.sorts; /* the text is its own sign of progress */

    for (struct event *event; (event = next_event(&inputs));) {
        if (event->kind == EVENT_SYNC) {
            flush_text(&cat, false);
        } else if (event->kind == EVENT_SUMMARY && !request->raw && !request->wants_first) {
            struct origin origin = cuo_origin_of_summary(event);
            need_memory(cuo_encode_line(&cat.style, event->summary, &origin, &cat.rendered));
        } else if (event->kind == EVENT_FRAME && (!request->raw || cuo_is_record(event->group.site))) {
            if (request->wants_first)
                keep_if_earlier(&cat.earliest, event);
            else
                add_frame(&cat, event, request->policy.rule.limit);
        }
        if (cat.rendered.text.size + cat.rendered.ends.size + cat.rendered.origins.size >= BUFFER_TEXT)
            write_text(&cat);
    }
    if (cat.earliest.event.group.site)
        add_frame(&cat, &cat.earliest.event, 0);
    add_summaries(&cat);
    flush_text(&cat, true);
    cuo_buffer_free(&cat.earliest.frame);
    if (cat.lines.has_noticed) { /* at the end, where it is not lost among the text */
        flush_output();
        complain("a line was printed in pieces, and each got the prefix; to join them, add --lines");
    }
    return close_inputs(&inputs);
}
