/* Loads device/hook.cu into a context. Its address differs in each, which is why code reaches it through a slot. */
#include "builtin/hooks.h"

#include "builtin/device/state.h"
#include "builtin/image/image.h"

#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

static struct hook *hooks; /* atomic */

struct hook *cuo_hooks(void)
{
    return cuo_load(&hooks);
}

static struct hook *find(struct hook *hook, CUcontext context)
{
    while (hook && (hook->context != context || cuo_load(&hook->gone)))
        hook = hook->next;
    return hook;
}

struct hook *cuo_hook_of(CUcontext context)
{
    if (!context)
        return NULL;
    struct hook *first = cuo_hooks(), *fresh = NULL, *found;
    while (!(found = find(first, context)) && (fresh || (fresh = malloc(sizeof *fresh)))) {
        *fresh = (struct hook){first, context, .lock = PTHREAD_MUTEX_INITIALIZER, .order = PTHREAD_MUTEX_INITIALIZER};
        if (cuo_compare_and_swap(&hooks, &first, fresh))
            return fresh;
    }
    free(fresh);
    return found;
}

/* A new context can have an old one's handle. */
void cuo_hook_forget(CUcontext context)
{
    struct hook *hook = find(cuo_hooks(), context);
    if (hook)
        cuo_store(&hook->gone, true);
}

void cuo_hook_enter(struct hook *hook)
{
    pthread_mutex_lock(&hook->lock);
    hook->pushed = !cu.CtxPushCurrent(hook->context);
    hook->mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    cu.ThreadExchangeStreamCaptureMode(&hook->mode);
}

void cuo_hook_leave(struct hook *hook)
{
    cu.ThreadExchangeStreamCaptureMode(&hook->mode);
    if (hook->pushed)
        cu.CtxPopCurrent(&(CUcontext){0});
    pthread_mutex_unlock(&hook->lock);
}

/* Only registered, as a ring is, so that it can still be read after a reset. */
static CUresult map_page(struct hook *hook)
{
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    cuo_store(&hook->page, page);
    CUresult result = cu.MemHostRegister(page, size, CU_MEMHOSTREGISTER_DEVICEMAP);
    return result ? result : cu.MemHostGetDevicePointer(&hook->page_on_device, page, 0);
}

CUresult cuo_hook_load(struct hook *hook)
{
    CUmodule module;
    CUfunction tell_address;
    CUresult result = cu.StreamCreate(&hook->stream, CU_STREAM_NON_BLOCKING);
    if (!result && !(result = map_page(hook)) && !(result = cu.ModuleLoadData(&module, cuo_hook_image)) &&
        !(result = cu.ModuleGetGlobal(&hook->state, NULL, module, "cuout_hook_state")) &&
        !(result = cu.ModuleGetFunction(&hook->put_mark, module, "cuout_put_mark")) &&
        !(result = cu.ModuleGetFunction(&hook->tell_launch, module, "cuout_tell_launch")) &&
        !(result = cu.ModuleGetFunction(&tell_address, module, "cuout_tell_address")))
        result = cuo_hook_ask(hook, tell_address, 1, &hook->address);
    return result;
}

static CUresult write_now(const struct hook *hook, CUdeviceptr to, const void *from, size_t size)
{
    CUresult result = cu.MemcpyHtoDAsync(to, from, size, hook->stream);
    return result ? result : cu.StreamSynchronize(hook->stream);
}

CUresult cuo_hook_aim(struct hook *hook, uint32_t output, bool on)
{
    cuout_u64 control = 0;
    if (on && cuout_detail_get_port(&control))
        return CUO_NOT_ATTACHED;
    struct hook_target target = {(cuout_device_control *)control,
                                 (cuout_u32 *)(hook->page_on_device + offsetof(struct hook_page, stirred)), output};
    return write_now(hook, hook->state + offsetof(hook_state, target), &target, sizeof target);
}

CUresult cuo_hook_bind(struct hook *hook, CUmodule module)
{
    CUdeviceptr slot;
    CUresult result = cu.ModuleGetGlobal(&slot, NULL, module, CUO_SLOT_NAME);
    return result ? result : write_now(hook, slot, &hook->address, sizeof hook->address);
}

CUresult cuo_hook_ask(struct hook *hook, CUfunction function, unsigned threads, uint64_t *answer)
{
    CUdeviceptr place = hook->page_on_device + offsetof(struct hook_page, answer);
    CUresult result = cu.LaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, hook->stream, (void *[]){&place}, NULL);
    if (!result && !(result = cu.StreamSynchronize(hook->stream)))
        *answer = cuo_load(&hook->page->answer);
    return result;
}

CUresult cuo_hook_mark(const struct hook *hook, CUstream stream, struct label label, cuout_launch_tag where)
{
    where.kernel = label.kernel;
    where.flags = label.flags;
    return cu.LaunchKernel(hook->put_mark, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&label.output, &where}, NULL);
}
