/*
 * Built twice into one program, with and without CUOUT_DISABLE, and not optimised. Each half must keep its own
 * behaviour, whichever copy of an inline function the linker keeps. The library's entry points here only count calls.
 */
#include <cuout.h>

void disabled_half();

static void record()
{
    cuout_timeline timeline;
    cuout_span(timeline, "scope");
}

#ifdef CUOUT_DISABLE
void disabled_half()
{
    record();
}
#else
static int taken, returned;
static unsigned events;

void *cuout_detail_take_track()
{
    return &++taken;
}

void cuout_detail_return_track(void *)
{
    returned++;
}

unsigned cuout_detail_add_event(void *, const void *, unsigned)
{
    return events++;
}

int main()
{
    disabled_half();
    record();
    printf("%d taken, %u events, %d returned\n", taken, events, returned);
}
#endif
