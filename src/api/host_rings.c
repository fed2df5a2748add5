/* Makes the rings that host code prints through. */
#include "api/host_rings.h"

#include "attach/rules.h"
#include "drain/source.h"

static struct source *rings[CUO_HOST_RINGS]; /* atomic */

static int make_ring(int ring)
{
    struct source *source;
    int status = cuo_source_create_for_cpu(&source, -1, false);
    if (status)
        return status;
    source->holds.must_not_hold = ring == CUO_CALLBACK_RING;
    cuo_lock_outputs();
    bool is_first = !rings[ring];
    if (is_first) {
        cuo_source_add(source);
        cuo_rules_fill(source);
        cuo_store(&rings[ring], source);
    }
    cuo_unlock_outputs();
    if (!is_first)
        cuo_source_destroy(source);
    return CUOUT_OK;
}

int cuo_host_ring(int ring, cuout_device_control **control)
{
    int status = cuo_load(&rings[ring]) ? CUOUT_OK : make_ring(ring);
    if (!status)
        *control = cuo_load(&rings[ring])->control;
    return status;
}

void cuo_host_rings_reset(void)
{
    memset(rings, 0, sizeof rings);
}
