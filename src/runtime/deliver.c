/* Takes a rendered batch to its output's sink, through the press where it has one. */
#include "runtime/deliver.h"

struct trip {
    struct output *out;
    struct delivery *delivery;
    bool failed;
};

static size_t write_page(void *user, const struct page *page)
{
    struct trip *trip = user;
    struct sink *sink = trip->out->sink;
    size_t taken = 0;
    if (trip->failed)
        return 0;
    cuo_store(&trip->out->pressing, false);
    cuo_in_sink = trip->out;
    int status = sink->write(sink, page, &taken);
    cuo_in_sink = NULL;
    cuo_store(&trip->out->pressing, trip->out->press != NULL);
    trip->failed = status && status != CUOUT_ERR_LIMIT;
    trip->delivery->bytes += cuo_page_end(page, taken) - (page->separate ? taken : 0);
    cuo_problem_keep(&trip->delivery->problem, status);
    return taken;
}

void cuo_deliver(struct output *out, const struct batch *batch, bool failed, struct delivery *delivery)
{
    struct trip trip = {out, delivery, failed};
    struct press *press = out->press;
    delivery->problem.status = CUOUT_OK;
    delivery->bytes = 0;
    delivery->overflowed = false;
    if (!press) {
        delivery->delivered = write_page(&trip, &batch->page);
        delivery->dropped = batch->messages - delivery->delivered;
        return;
    }
    press->write = write_page;
    press->user = &trip;
    press->delivered = press->dropped = 0;
    press->overflowed = false;
    cuo_store(&out->pressing, true);
    cuo_press_add(press, &batch->page);
    if (batch->releases)
        cuo_press_release(press, batch->ends_lines);
    cuo_store(&out->pressing, false);
    press->user = NULL;
    delivery->delivered = press->delivered;
    delivery->dropped = press->dropped;
    delivery->overflowed = press->overflowed;
}
