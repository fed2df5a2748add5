/* Keeps a device control block in each context, and works there without touching the program's own streams. */
#include "cuda/context.h"

#include "cuda/faults.h"
#include "cuda/green.h"
#include "util/error.h"

#include <stdlib.h>

#define CONTROL_ALIGNMENT (UINT64_C(1) << CUOUT_CONTROL_ALIGNMENT_BITS)
#define LEAST_WAIT (5 * CUO_MS) /* even an idle context cannot say so until a thread has started */

cuo_mutex cuo_cuda_lock = CUO_MUTEX_INIT(LOCK_CONTEXTS);
_Thread_local unsigned cuo_context_depth;

static struct context *contexts; /* atomic */

/*
 * Each address that a device control block has had. Host code can use a handle after its context has ended. The driver
 * gives new contexts the addresses of old ones, so a loop of contexts does not make this list grow.
 */
static struct control_address {
    struct control_address *next;
    uint64_t address;
} * control_addresses; /* atomic */

struct context *cuo_contexts(void)
{
    return cuo_load(&contexts);
}

bool cuo_contexts_have_control(uint64_t address)
{
    const struct control_address *known = cuo_load(&control_addresses);
    while (known && known->address != address)
        known = known->next;
    return known;
}

static bool remember_control(uint64_t address)
{
    if (cuo_contexts_have_control(address))
        return true;
    struct control_address *fresh = malloc(sizeof *fresh);
    if (fresh) {
        *fresh = (struct control_address){control_addresses, address};
        cuo_store(&control_addresses, fresh);
    }
    return fresh;
}

void cuo_contexts_after_fork(void)
{
    contexts = NULL;
    cuo_cuda_lock = (cuo_mutex)CUO_MUTEX_INIT(LOCK_CONTEXTS);
}

static struct context *find_id(unsigned long long id)
{
    struct context *context = id == CUO_NO_CONTEXT ? NULL : cuo_contexts();
    while (context && cuo_load(&context->id) != id)
        context = context->next;
    return context;
}

/* Searches by id, since a new context can have an old one's handle. NULL is the current context. */
static struct context *find(CUcontext handle)
{
    unsigned long long id;
    bool has_id = cuo_contexts() && (handle ? !cuo_cu.CtxGetId(handle, &id) : cuo_driver_context_and_id(&id) != NULL);
    return has_id ? find_id(id) : NULL;
}

CUcontext cuo_context_current(void)
{
    CUcontext handle = cuo_driver_context();
    return !handle || find(NULL) ? handle : cuo_context_behind(handle);
}

struct context *cuo_context_find(void)
{
    struct context *context = find(NULL);
    CUcontext handle = context || !cuo_contexts() ? NULL : cuo_context_current();
    return handle ? find(handle) : context;
}

struct context *cuo_context_of(CUcontext handle)
{
    struct context *context = find(handle);
    return context ? context : find(cuo_context_behind(handle));
}

static bool is_primary(CUcontext handle, CUdevice device)
{
    int is_active = 0;
    CUcontext primary;
    if (cuo_cu.DevicePrimaryCtxGetState(device, &(unsigned){0}, &is_active) || !is_active ||
        cuo_cu.DevicePrimaryCtxRetain(&primary, device))
        return false;
    cuo_cu.DevicePrimaryCtxRelease(device);
    return primary == handle;
}

static CUresult identify(struct context *context)
{
    int watchdog = 0, major = 0;
    CUresult result = cuo_cu.CtxGetCurrent(&context->handle);
    if (!result)
        result = cuo_cu.CtxGetId(NULL, &context->id);
    if (!result)
        result = cuo_cu.CtxGetDevice(&context->device);
    if (!result)
        result = cuo_cu.DeviceGetAttribute(&watchdog, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, context->device);
    if (!result)
        result = cuo_cu.DeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, context->device);
    context->watchdog = watchdog;
    context->is_hopper = major == 9;
    context->is_primary = !result && is_primary(context->handle, context->device);
    return result;
}

static CUresult make_control(struct context *context)
{
    CUdeviceptr memory;
    CUresult result = cuo_cu.MemAlloc(&memory, CUOUT_CONTROL_BYTES + CONTROL_ALIGNMENT);
    if (result)
        return result;
    context->control = (memory + CONTROL_ALIGNMENT - 1) / CONTROL_ALIGNMENT * CONTROL_ALIGNMENT;
    if (context->control >> CUOUT_CONTROL_ALIGNMENT_BITS >> 32) /* a handle has room for a 48-bit address */
        result = CUDA_ERROR_NOT_SUPPORTED;
    if (!result)
        result =
            cuo_cu.PointerGetAttribute(&context->control_buffer_id, CU_POINTER_ATTRIBUTE_BUFFER_ID, context->control);
    if (!result)
        result = cuo_context_write(context, context->control, &(uint32_t){0}, sizeof(uint32_t));
    if (!result && !remember_control(context->control))
        result = CUDA_ERROR_OUT_OF_MEMORY;
    if (result)
        cuo_cu.MemFree(memory);
    return result;
}

/* Returns a struct on the list that stands for no context, or NULL if there is no memory. */
static struct context *find_or_add_spare(void)
{
    struct context *spare = contexts;
    while (spare && (!cuo_load(&spare->is_spare) || cuo_timed_call_is_running(&spare->waiter)))
        spare = spare->next;
    if (!spare && (spare = malloc(sizeof *spare))) {
        *spare = (struct context){.next = contexts, .id = CUO_NO_CONTEXT, .is_spare = true};
        cuo_store(&contexts, spare);
    }
    return spare;
}

/* The id goes last, since it is what makes other threads use the rest. */
static void take_over(struct context *spare, const struct context *found)
{
    spare->handle = found->handle;
    spare->device = found->device;
    spare->is_primary = found->is_primary;
    spare->watchdog = found->watchdog;
    spare->is_hopper = found->is_hopper;
    spare->stream = found->stream;
    cuo_store(&spare->control, found->control);
    cuo_store(&spare->control_buffer_id, found->control_buffer_id);
    cuo_store(&spare->settled, 0);
    spare->stack.wanted = 0;
    cuo_store(&spare->stack.added, 0);
    cuo_store(&spare->is_spare, false);
    cuo_store(&spare->id, found->id);
}

int cuo_context_find_or_add(struct context **context)
{
    if ((*context = cuo_context_find()))
        return CUOUT_OK;
    struct context found = {0}, *spare = find_or_add_spare();
    if (!spare)
        return cuo_out_of_memory();
    CUresult result = identify(&found);
    if (!result)
        result = cuo_cu.StreamCreate(&found.stream, CU_STREAM_NON_BLOCKING);
    if (!result && (result = make_control(&found)))
        cuo_cu.StreamDestroy(found.stream);
    if (result)
        return cuo_driver_check(result, "cannot set up in the current context");
    take_over(spare, &found);
    *context = spare;
    return CUOUT_OK;
}

/* Does nothing if the struct has gone to another context since `id` was read. */
static void mark_ended(struct context *context, unsigned long long id)
{
    if (cuo_load(&context->id) == id && context->is_primary)
        cuo_driver_note_ended_primary(context->device, context->handle);
    while (cuo_load(&context->id) == id)
        cuo_compare_and_swap(&context->id, &(unsigned long long){id}, CUO_NO_CONTEXT);
}

/*
 * Asks about the control block, since a destroyed context's handle may dangle. No buffer id is ever used twice. For a
 * freed address, cuPointerGetAttributes gives zero where cuPointerGetAttribute fails, which compute-sanitizer reports.
 */
bool cuo_context_exists(struct context *context)
{
    unsigned long long id = cuo_load(&context->id), buffer_id = 0;
    if (id == CUO_NO_CONTEXT)
        return false;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_BUFFER_ID;
    CUdeviceptr control = cuo_load(&context->control);
    CUresult result = cuo_cu.PointerGetAttributes(1, &attribute, &(void *){&buffer_id}, control);
    if (result)
        result = cuo_cu.PointerGetAttribute(&buffer_id, attribute, control);
    if (result == CUDA_ERROR_INVALID_VALUE || (!result && buffer_id != cuo_load(&context->control_buffer_id)))
        mark_ended(context, id);
    return cuo_load(&context->id) == id;
}

struct context *cuo_context_note_end(unsigned long long id)
{
    struct context *context = find_id(id);
    if (context)
        mark_ended(context, id);
    return context;
}

bool cuo_context_has_faulted(struct context *context)
{
    struct context_scope scope = cuo_context_enter(context->handle);
    CUresult result = cuo_cu.StreamQuery(context->stream);
    cuo_context_leave(scope);

    return cuo_is_fault(result);
}

struct context_scope cuo_context_enter(CUcontext handle)
{
    struct context_scope scope = {CU_STREAM_CAPTURE_MODE_RELAXED, handle && !cuo_cu.CtxPushCurrent(handle)};
    cuo_cu.ThreadExchangeStreamCaptureMode(&scope.mode);
    cuo_context_depth++;
    return scope;
}

void cuo_context_leave(struct context_scope scope)
{
    CUcontext left;
    cuo_context_depth--;
    cuo_cu.ThreadExchangeStreamCaptureMode(&scope.mode);
    if (scope.entered)
        cuo_cu.CtxPopCurrent(&left);
}

CUresult cuo_context_read(const struct context *context, void *to, CUdeviceptr from, size_t bytes)
{
    CUresult result = cuo_cu.MemcpyDtoHAsync(to, from, bytes, context->stream);
    return result ? result : cuo_cu.StreamSynchronize(context->stream);
}

CUresult cuo_context_write(const struct context *context, CUdeviceptr to, const void *from, size_t bytes)
{
    CUresult result = cuo_cu.MemcpyHtoDAsync(to, from, bytes, context->stream);
    return result ? result : cuo_cu.StreamSynchronize(context->stream);
}

/* The magic goes last, because a running kernel may be looking. */
static CUresult fill_control(struct context *context, const struct ring *ring, CUdeviceptr address)
{
    static cuout_device_control control; /* too large for a stack; cuo_cuda_lock guards it */
    cuo_ring_describe(ring, address, &control);
    memcpy(context->control_start, &control, sizeof context->control_start);
    size_t rest = offsetof(cuout_device_control, ring_id),
           cached_status = offsetof(cuout_device_control, cached_status);
    CUresult result =
        cuo_cu.MemsetD8Async(context->control + cached_status, 0, CUOUT_CONTROL_BYTES - cached_status, context->stream);
    if (!result)
        result =
            cuo_context_write(context, context->control + rest, (const char *)&control + rest, cached_status - rest);
    return result ? result : cuo_context_write(context, context->control, &control.magic, sizeof control.magic);
}

int cuo_context_check_pinning(const struct context *context, CUresult result, const char *doing)
{
    int is_supported = 1;
    if (result)
        cuo_cu.DeviceGetAttribute(&is_supported, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, context->device);
    return cuo_driver_check(result, is_supported && result != CUDA_ERROR_NOT_SUPPORTED
                                        ? doing
                                        : "this device cannot register host memory at all, which cuout needs");
}

/* The mapping is only registered: memory from cuMemHostAlloc would vanish at a reset, under its reader. */
int cuo_context_connect_ring(struct context *context, const struct ring *ring)
{
    CUresult result = cuo_cu.MemHostRegister(ring->mapping, ring->mapping_bytes, CU_MEMHOSTREGISTER_DEVICEMAP);
    if (result)
        return cuo_context_check_pinning(context, result, "cannot pin the ring's host memory (a smaller ring may fit)");
    CUdeviceptr address;
    cuo_store(&context->ring_id, ring->ring_id);
    result = cuo_cu.MemHostGetDevicePointer(&address, ring->mapping, 0);
    if (!result)
        result = fill_control(context, ring, address);
    if (result)
        cuo_context_unpin_ring(ring);
    return cuo_driver_check(result, "cannot give the ring to the device");
}

void cuo_context_connect_recorders(struct context *context, CUdeviceptr notes, CUdeviceptr timeline)
{
    cuout_u64 addresses[] = {notes, timeline};
    size_t at = offsetof(cuout_device_control, notes);
    if (memcmp(context->control_start + at, addresses, sizeof addresses) != 0 &&
        !cuo_context_write(context, context->control + at, addresses, sizeof addresses))
        memcpy(context->control_start + at, addresses, sizeof addresses);
}

bool cuo_context_repair_control(const struct context *context)
{
    char found[sizeof context->control_start];
    if (cuo_context_read(context, found, context->control, sizeof found) ||
        !memcmp(found, context->control_start, sizeof found))
        return false;
    cuo_context_write(context, context->control, context->control_start, sizeof found);
    return true;
}

void cuo_context_disconnect_ring(const struct context *context)
{
    cuo_context_write(context, context->control, &(uint32_t){0}, sizeof(uint32_t));
}

void cuo_context_unpin_ring(const struct ring *ring)
{
    cuo_cu.MemHostUnregister(ring->mapping);
}

void cuo_context_clear_cached_status(const struct context *context, uint32_t slot)
{
    uint64_t none = 0;
    cuo_context_write(context, context->control + offsetof(cuout_device_control, cached_status) + slot * sizeof none,
                      &none, sizeof none);
}

int cuo_context_finish(const struct context *context, CUstream stream, uint64_t *position, CUevent *event)
{
    struct context_scope scope = cuo_context_enter(context->handle); /* the event must outlive a green context */
    CUresult result = cuo_cu.EventCreate(event, CU_EVENT_DISABLE_TIMING);
    cuo_context_leave(scope);
    if (!result) {
        result = cuo_cu.MemcpyDtoHAsync(position, context->control + offsetof(cuout_device_control, head),
                                        sizeof *position, stream);
        if (!result)
            result = cuo_cu.EventRecord(*event, stream);
        if (result)
            cuo_cu.EventDestroy(*event);
        else if (CUO_WINDOWS) /* Windows holds work back until it is queried, and nothing has to wait for a finish */
            cuo_cu.StreamQuery(stream);
    }
    return cuo_driver_check(result, "cannot put the finish into the stream");
}

static int synchronize(void *argument)
{
    struct context_scope scope = cuo_context_enter(((struct context *)argument)->handle);
    CUresult result = scope.entered ? cuo_cu.CtxSynchronize() : CUDA_SUCCESS;
    cuo_context_leave(scope);
    return result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_DEINITIALIZED ? CUDA_SUCCESS : (int)result;
}

int cuo_context_wait(struct context *context, uint64_t deadline)
{
    int result;
    uint64_t soonest = cuo_now() + LEAST_WAIT;
    if (deadline == CUO_NEVER)
        result = synchronize(context);
    else if (!cuo_timed_call_run(&context->waiter, synchronize, context, deadline > soonest ? deadline : soonest,
                                 &result))
        return cuo_fail(CUOUT_ERR_TIMEOUT, "timed out while work on device %d was still running", context->device);
    return cuo_driver_check((CUresult)result, "launched work failed");
}

int cuo_context_wait_event(CUevent event, uint64_t deadline)
{
    CUresult result = deadline == CUO_NEVER ? cuo_cu.EventSynchronize(event) : cuo_cu.EventQuery(event);
    for (; result == CUDA_ERROR_NOT_READY; result = cuo_cu.EventQuery(event)) {
        if (cuo_now() >= deadline)
            return cuo_fail(CUOUT_ERR_TIMEOUT, "timed out before the stream reached the output's finish");
        cuo_sleep(100 * CUO_US);
    }
    return cuo_driver_check(result, "work before the output's finish failed");
}

int cuo_context_wait_stream(CUstream stream, uint64_t deadline)
{
    CUresult result = deadline == CUO_NEVER ? cuo_cu.StreamSynchronize(stream) : cuo_cu.StreamQuery(stream);
    for (; result == CUDA_ERROR_NOT_READY; result = cuo_cu.StreamQuery(stream)) {
        if (cuo_now() >= deadline)
            return cuo_fail(CUOUT_ERR_TIMEOUT, "timed out while work in the stream was still running");
        cuo_sleep(100 * CUO_US);
    }
    return cuo_driver_check(result, "launched work failed");
}
