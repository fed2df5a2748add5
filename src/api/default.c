/* The public calls that get and set the default output. */
#include "api/runtime.h"
#include "attach/rules.h"
#include "attach/wait.h"
#include "drain/drain.h"
#include "drain/flush.h"
#include "output/life_cycle.h"
#include "recorder/recorders.h"
#include "recorder/stored_notes.h"

int cuout_get_default(cuout_output **out)
{
    int status = out ? cuo_enter() : cuo_fail(CUOUT_ERR_INVALID, "the place for the output is NULL");
    if (status)
        return status;
    cuo_lock_outputs();
    *out = cuo_name_of(cuo_default_output());
    cuo_unlock_outputs();
    cuo_leave();
    return CUOUT_OK;
}

int cuout_set_default(cuout_output *out)
{
    struct output *own;
    int status = cuo_refuse_in_callback("cuout_set_default");
    if (status || (status = cuo_enter()))
        return status;
    if (!(status = cuo_output_ref(out ? out : cuo_name_of(cuo_initial_output()), &own))) {
        cuo_wait_for_launched_work(NULL,
                                   CUO_NEVER); /* a fault is no reason not to switch, and the next sync reports it */
        cuo_recorders_fetch(CUO_NEVER);
        cuo_store_notes();
        cuo_lock_outputs();
        cuo_drain_scan();
        if (!(status = own == cuo_initial_output() ? CUOUT_OK : cuo_output_check_open(own)))
            cuo_output_make_default(own);
        cuo_unlock_outputs();
        cuo_rules_copy_default();
        cuo_recorders_update(CUO_NEVER);
        cuo_output_unref(own);
    }
    cuo_leave();
    return status;
}
