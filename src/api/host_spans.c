/* The calls behind a cuout_timeline in host code. */
#include "api/host_send.h"
#include "api/runtime.h"
#include "recorder/host_tracks.h"
#include "recorder/recorders.h"

#include <errno.h>

void *cuout_detail_take_track(void)
{
    int saved = errno;
    struct host_track *track = NULL;
    if (!cuo_enter()) {
        track = cuo_timeline_is_on() ? cuo_host_track_take(cuo_host_thread_number()) : NULL;
        cuo_leave();
    }
    errno = saved;
    return track;
}

void cuout_detail_return_track(void *track)
{
    if (track)
        cuo_host_track_return(track);
}

unsigned cuout_detail_add_event(void *track, const void *label, unsigned value)
{
    return cuo_host_track_add(track, label, value);
}
