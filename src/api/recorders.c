/* The public calls that switch the flight recorder and the timeline. */
#include "recorder/recorders.h"
#include "api/runtime.h"
#include "notes/switch.h"
#include "util/error.h"

/* The caller can hold the dynamic loader's lock, which the holder of cuo_cuda_lock can be waiting for. */
enum { PATIENCE_AT_LOAD_MS = 1000 };

void cuout_detail_need(unsigned recorder)
{
    if (cuo_recorders_need(recorder) && cuo_contexts() && cuo_enter_if_running()) {
        cuo_recorders_update(cuo_deadline(PATIENCE_AT_LOAD_MS));
        cuo_leave();
    }
}

int cuout_set_notes(int is_on)
{
    int status = cuo_enter();
    if (status)
        return status;
    cuo_notes_switch(is_on);
    cuo_recorders_update(CUO_NEVER);
    cuo_leave();
    return CUOUT_OK;
}

int cuout_set_timeline(int mode)
{
    if (mode < CUOUT_TIMELINE_AUTO || mode > CUOUT_TIMELINE_DEVICE)
        return cuo_fail(CUOUT_ERR_INVALID,
                        "the timeline's mode is %d; it takes CUOUT_TIMELINE_AUTO, _OFF, _HOST or _DEVICE", mode);
    int status = cuo_enter();
    if (status)
        return status;
    cuo_set_timeline_mode(mode);
    cuo_recorders_update(CUO_NEVER);
    cuo_leave();
    return CUOUT_OK;
}
