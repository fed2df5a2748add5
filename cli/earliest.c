/* Compares messages' times. A file has them in the order of the ring, and a warp can be held up on its way there. */
#include "earliest.h"

#include "complain.h"

/* The map from a GPU's clock to the host's improves during a run, so on one GPU only its own clock keeps the order. */
static bool is_earlier(const struct origin *a, const struct origin *b)
{
    bool shares_clock = a->device >= 0 && a->device == b->device && a->rank == b->rank && a->ring_id == b->ring_id;
    return shares_clock ? a->device_time < b->device_time : a->time < b->time;
}

void keep_if_earlier(struct earliest *earliest, const struct event *event)
{
    struct origin origin = cuo_origin_of(&event->group);
    if (!event->group.count || (earliest->event.group.site && !is_earlier(&origin, &earliest->origin)))
        return;
    earliest->frame.size = 0;
    need_memory(cuo_buffer_append(&earliest->frame, event->group.frame, event->group.frame_bytes));
    earliest->origin = origin;
    earliest->event = *event;
    earliest->event.group.frame = earliest->frame.bytes;
    earliest->event.group.count = 1;
}
