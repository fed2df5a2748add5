/* The translation units that nvcc compiled with <cuout.h>: binds each in each context, and collects their misses. */
#include "cuda/units.h"

#include "os/buffer.h"
#include "os/error.h"

struct unit {
    struct unit *next;
    const cuout_unit *calls;
    struct buffer bound; /* the tags of the rings for which there is nothing more to do */
};

/* Under cuo_cuda_lock. `additions` counts units ever added; a context is settled when it has caught up with that. */
static struct unit *units;
static uint64_t additions;
static uint64_t missed;
static int missed_device;

/* The runtime's error numbers are the driver's for these. */
enum { INVALID_DEVICE = CUDA_ERROR_INVALID_DEVICE, NO_CODE_FOR_THIS_GPU = CUDA_ERROR_NO_BINARY_FOR_GPU };

bool cuo_units_exist(void)
{
    return cuo_load(&units);
}

bool cuo_units_are_settled(const struct context *context)
{
    return cuo_load(&context->settled) == cuo_load(&additions);
}

static CUresult take_misses(const struct context *context, CUdeviceptr binding)
{
    CUdeviceptr counter = binding + offsetof(cuout_binding, missed);
    uint64_t count = 0;
    CUresult result = cuo_context_read(context, &count, counter, sizeof count);
    if (result || !count)
        return result;
    if (!cuo_load(&missed))
        cuo_store(&missed_device, context->device);
    cuo_add(&missed, count);
    return cuo_context_write(context, counter, &(uint64_t){0}, sizeof count);
}

int cuo_bind_module(const struct context *context, CUdeviceptr binding)
{
    CUresult result =
        cuo_context_write(context, binding + offsetof(cuout_binding, port), &context->port, sizeof context->port);
    return cuo_driver_check(result ? result : take_misses(context, binding), "cannot bind the module");
}

static bool is_bound(const struct unit *unit, const struct context *context)
{
    const uint32_t *tags = (const void *)unit->bound.bytes;
    for (size_t i = 0; i < unit->bound.size / sizeof *tags; i++)
        if (tags[i] == context->tag)
            return true;
    return false;
}

/* Under -rdc the runtime knows a unit only once its whole library is registered, so a failure can be for now. */
static bool bind_unit(struct unit *unit, const struct context *context)
{
    if (is_bound(unit, context))
        return true;
    void *binding = NULL;
    int error = unit->calls->find_binding(&binding);
    return (error ? error == NO_CODE_FOR_THIS_GPU : !cuo_bind_module(context, (uintptr_t)binding)) &&
           cuo_buffer_append(&unit->bound, &context->tag, sizeof context->tag);
}

void cuo_units_bind(struct context *context)
{
    bool all = true;
    for (struct unit *unit = units; unit; unit = unit->next)
        all &= bind_unit(unit, context);
    cuo_store(&context->settled, all ? additions : 0);
}

static void bind_where_attached(void)
{
    for (struct context *context = cuo_contexts(); context; context = context->next) {
        if (context->source && !cuo_units_are_settled(context) && cuo_context_exists(context)) {
            struct visit visit = cuo_context_visit(context->handle);
            if (visit.entered)
                cuo_units_bind(context);
            cuo_context_leave(visit);
        }
    }
}

void cuo_units_add(const cuout_unit *calls)
{
    struct unit *unit = calloc(1, sizeof *unit);
    if (!unit)
        return; /* its calls will give CUOUT_ERR_UNATTACHED */
    cuo_lock(&cuo_cuda_lock);
    unit->calls = calls;
    unit->next = units;
    cuo_store(&units, unit);
    cuo_add(&additions, 1);
    bind_where_attached();
    cuo_unlock(&cuo_cuda_lock);
}

/* Is there a context in which some unit could be printing into nothing? */
static bool may_miss(const struct context *context)
{
    return !context || !cuo_load(&context->source) || !cuo_units_are_settled(context);
}

static bool ask_context(CUcontext handle)
{
    struct visit visit = cuo_context_visit(handle);
    bool worth_a_look = visit.entered && may_miss(cuo_context_find());
    cuo_context_leave(visit);
    return worth_a_look;
}

static bool look_in_context(CUcontext handle)
{
    struct context *context;
    struct visit visit = cuo_context_visit(handle);
    if (visit.entered && !cuo_context_meet(&context) && may_miss(context)) {
        void *binding;
        if (context->source)
            cuo_units_bind(context);
        else
            for (const struct unit *unit = units; unit; unit = unit->next)
                if (!unit->calls->find_binding(&binding))
                    take_misses(context, (uintptr_t)binding);
    }
    cuo_context_leave(visit);
    return false;
}

/* Calls `each` until it says true. A device whose context is not active is left alone: starting one costs much memory.
 */
static bool any_context_in_use(CUcontext current, bool (*each)(CUcontext))
{
    int devices = 0;
    bool found = current && each(current);
    cuo_cu.DeviceGetCount(&devices);
    for (CUdevice device = 0; !found && device < devices; device++) {
        unsigned flags;
        int active = 0;
        CUcontext primary;
        if (cuo_cu.DevicePrimaryCtxGetState(device, &flags, &active) || !active ||
            cuo_cu.DevicePrimaryCtxRetain(&primary, device))
            continue;
        found = primary != current && each(primary);
        cuo_cu.DevicePrimaryCtxRelease(device);
    }
    return found;
}

static int look_everywhere(void *current)
{
    cuo_lock(&cuo_cuda_lock);
    any_context_in_use(current, look_in_context);
    cuo_unlock(&cuo_cuda_lock);
    return 0;
}

/* Looking loads each unit's module, and a load can wait for a kernel that never ends: hence the errand. */
static void look_for_misses(void)
{
    static struct errand errand;
    static bool overran;
    int ignored;
    if (!cuo_units_exist() || !cuo_driver_is_started() || (cuo_load(&overran) && cuo_errand_is_out(&errand)))
        return;
    CUcontext current = cuo_driver_context();
    if (any_context_in_use(current, ask_context))
        cuo_store(&overran, !cuo_errand_run(&errand, look_everywhere, current, cuo_deadline(1000), &ignored));
}

struct misses cuo_units_collect_misses(void)
{
    look_for_misses();
    uint64_t count = cuo_swap(&missed, 0);
    return (struct misses){count, cuo_load(&missed_device)};
}

void cuo_units_remove(const cuout_unit *calls, bool look_first)
{
    if (look_first)
        look_for_misses();
    cuo_lock(&cuo_cuda_lock);
    struct unit **link = &units;
    while (*link && (*link)->calls != calls)
        link = &(*link)->next;
    struct unit *unit = *link;
    if (unit) {
        cuo_store(link, unit->next);
        cuo_buffer_free(&unit->bound);
        free(unit);
    }
    cuo_unlock(&cuo_cuda_lock);
}

/* The oldest unit is the program's own where it has one, and so has the runtime that the program steers. */
int cuo_units_use_device(void)
{
    cuo_lock(&cuo_cuda_lock);
    const struct unit *oldest = units;
    while (oldest && oldest->next)
        oldest = oldest->next;
    int error = oldest ? oldest->calls->use_device() : 0;
    cuo_unlock(&cuo_cuda_lock);
    return cuo_driver_check((CUresult)error, "the CUDA runtime cannot start on its device");
}

bool cuo_units_chose_no_device(void)
{
    bool chose = false;
    cuo_lock(&cuo_cuda_lock);
    for (const struct unit *unit = units; unit; unit = unit->next)
        chose |= unit->calls->peek_error() == INVALID_DEVICE;
    cuo_unlock(&cuo_cuda_lock);
    return chose;
}
