/* A translation unit's part in cuPrintf, from its load to the exit. Programs include cuPrintf.cuh, not this. */
#ifndef CUOUT_COMPAT_UNIT_CUH
#define CUOUT_COMPAT_UNIT_CUH

#include "session.hpp"

#ifndef _WIN32
#include <dlfcn.h>
#include <pthread.h>
#endif

namespace cuout_detail::compat
{
inline namespace CUOUT_DETAIL_NAMESPACE
{

static __device__ link own_link;

static cudaError_t find_own_link(link **address)
{
    return (cudaError_t)quietly([=] { return cudaGetSymbolAddress((void **)address, own_link); });
}

/* The current device if it is in use, else -1. The runtime cannot say without starting it, which costs much memory. */
static int device_in_use()
{
#ifdef _WIN32
    void *address = cuout_detail_find_in_driver("cuDevicePrimaryCtxGetState");
#else
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!driver)
        return -1;
    void *address = dlsym(driver, "cuDevicePrimaryCtxGetState");
#endif
    auto get_state = (int (*)(int, unsigned *, int *))address;
    unsigned flags = 0;
    int device = 0, active = 0;
    bool known =
        get_state && !get_state(0, &flags, &active) && !cudaGetDevice(&device) && !get_state(device, &flags, &active);
#ifndef _WIN32
    dlclose(driver);
#endif
    return known && active ? device : -1;
}

namespace
{

/* As a thread's object, it goes at the start of an exit, while CUDA can still be asked for the missed calls. */
struct last_look {
    ~last_look()
    {
        int device = everyone.is_forked ? -1 : device_in_use();
        if (device < 0 || quietly([] { return cudaStreamQuery(nullptr); })) /* an exit waits for no kernel */
            return;
        std::lock_guard<std::mutex> guard(everyone.lock);
        if (const session *own = session_of(device); !own || !own->is_open)
            link_units({0}, false);
    }
};

struct member : unit {
    member() : unit{find_own_link, nullptr}
    {
        int device = everyone.sessions ? device_in_use() : -1;
        std::lock_guard<std::mutex> guard(everyone.lock);
        if (!everyone.units) {
            static thread_local last_look look;
#ifndef _WIN32
            pthread_atfork(nullptr, nullptr, [] { everyone.is_forked = true; });
#endif
        }
        unit **place = &everyone.units;
        while (*place)
            place = &(*place)->next;
        *place = this;
        if (session *own = session_of(device); own && own->is_open) /* a library that is loaded after the Init */
            connect(own, "cudaPrintfInit", false);
    }

    ~member()
    {
        if (everyone.is_forked)
            return;
        std::lock_guard<std::mutex> guard(everyone.lock);
        unit **place = &everyone.units;
        while (*place != this)
            place = &(*place)->next;
        *place = next;
        for (session *own = everyone.sessions; own && !everyone.units; own = own->next)
            give_up_text(own);
    }
};

member own_membership;

} // namespace
} // namespace CUOUT_DETAIL_NAMESPACE
} // namespace cuout_detail::compat

#endif
