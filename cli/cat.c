/* cuout cat: renders capture files through the same steps as a live output. */
#include "inputs.h"
#include "render/press.h"
#include "render/tally.h"
#include "show.h"

enum { PAGE_TEXT = 128 << 10 };

struct cat {
    struct style style;
    struct renderer renderer;
    struct page page;
    struct press press;
    struct rows tallies;
    bool told_overflow;
};

static size_t write_page(void *unused, const struct page *page)
{
    (void)unused;
    show_bytes(cuo_span_of(&page->text));
    return cuo_page_count(page);
}

static void pass_page_on(void *user)
{
    struct cat *cat = user;
    if (cuo_style_needs_press(&cat->style))
        cuo_press_add(&cat->press, &cat->page);
    else
        write_page(NULL, &cat->page);
    cuo_page_clear(&cat->page);
    need_memory(!cat->press.dropped);
    if (cat->press.overflowed && !cat->told_overflow)
        complain("--sort-memory is used up, so %s",
                 cat->style.sorts ? "the text comes in sorted runs" : "some lines are cut");
    cat->told_overflow = cat->press.overflowed;
}

static void release(struct cat *cat, bool ends_lines)
{
    pass_page_on(cat);
    if (cuo_style_needs_press(&cat->style))
        cuo_press_release(&cat->press, ends_lines);
    need_memory(!cat->press.dropped);
}

static void add_frame(struct cat *cat, struct item *item, uint64_t limit)
{
    if (limit && !(item->site->wire.flags & (CUOUT_DETAIL_SITE_FAILURE | CUOUT_DETAIL_SITE_RECORD))) {
        struct tally *tally = cuo_tally_of(&cat->tallies, item);
        need_memory(tally);
        cuo_tally_admit(tally, limit, 1000 * CUO_MS, item);
    }
    need_memory(!item->count || cuo_style_add_item(&cat->style, &cat->renderer, item, &cat->page));
}

static void sum_up(struct cat *cat)
{
    struct tally *tally;
    for (size_t i = 0; (tally = cuo_tally_at(&cat->tallies, i)); i++) {
        char line[CUO_SUMMARY_BYTES];
        if (!tally->held)
            continue;
        cuo_tally_sum_up(tally, line);
        need_memory(cuo_style_add_line(&cat->style, line, &tally->last, &cat->page));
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
    cat.press = (struct press){.style = &cat.style, .write = write_page};
    cuo_style_begin_page(&cat.style, false, &cat.page);
    inputs.before_pause = pass_page_on;
    inputs.user = &cat;
    inputs.hides_progress = output_is_terminal() && !cat.style.sorts; /* the text is its own sign of progress */

    for (struct event *event; (event = next_event(&inputs));) {
        if (event->kind == EVENT_SYNC) {
            release(&cat, false);
        } else if (event->kind == EVENT_SUMMARY && !request->raw) {
            struct origin origin = cuo_origin_of_summary(event);
            need_memory(cuo_style_add_line(&cat.style, event->summary, &origin, &cat.page));
        } else if (event->kind == EVENT_FRAME && (!request->raw || cuo_is_record(event->item.site))) {
            add_frame(&cat, &event->item, request->policy.rule.limit);
        }
        if (cat.page.text.size + cat.page.ends.size + cat.page.origins.size >= PAGE_TEXT)
            pass_page_on(&cat);
    }
    sum_up(&cat);
    release(&cat, true);
    return close_inputs(&inputs);
}
