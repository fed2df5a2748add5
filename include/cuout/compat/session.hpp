/*
 * The host side of cuPrintf: a session on each device, from cudaPrintfInit to cudaPrintfEnd. Programs include
 * cuPrintf.cuh, not this header.
 */
#ifndef CUOUT_COMPAT_SESSION_HPP
#define CUOUT_COMPAT_SESSION_HPP

#include "held.hpp"

#include <errno.h>

#include "../detail/hide_macros.h"

#ifdef __GNUC__
#pragma GCC visibility push(default) /* so that a program and its shared libraries use one copy of each function */
#endif
namespace cuout_detail::compat
{
inline namespace CUOUT_DETAIL_NAMESPACE
{

/* Prints why `call` failed on stderr, and returns `error`. */
inline cudaError_t report_error(const char *call, const char *cause, cudaError_t error)
{
    fprintf(stderr, "cuout: %s: %s\n", call, cause);
    return error;
}

/* Returns the session of `device`, or NULL if it has none. The caller holds the registry's lock. */
inline session *session_of(int device)
{
    session *own = everyone.sessions;
    while (own && own->device != device)
        own = own->next;
    return own;
}

/*
 * Writes `handle` into each unit's link on the current device. A zero handle unlinks the units. Also reports the calls
 * that units made while they had no handle. The caller holds the registry's lock. Returns the first CUDA error.
 */
inline cudaError_t link_units(cuout_handle handle, bool lifts_restriction)
{
    restriction *chosen = nullptr;
    cuout_u64 unattached_calls = 0;
    for (unit *each = everyone.units; each; each = each->next) {
        link *address, now;
        if (each->find_link(&address)) /* the unit has no code for this GPU, or its library is still being loaded */
            continue;
        if (cudaError_t error = cudaMemcpy(&now, address, sizeof now, cudaMemcpyDeviceToHost))
            return error;
        if (handle.bits && !chosen)
            chosen = &address->room;
        if (now.handle.bits == handle.bits && now.chosen == chosen && !now.missed && !lifts_restriction)
            continue;
        unattached_calls += now.missed;
        link wanted = {handle, chosen, 0, {-1, -1}};
        if (cudaError_t error = cudaMemcpy(address, &wanted, sizeof wanted, cudaMemcpyHostToDevice))
            return error;
        if (cudaError_t error = cudaStreamSynchronize(nullptr)) /* a non-blocking stream would not wait for the copy */
            return error;
    }
    if (unattached_calls)
        fprintf(stderr,
                "cuout: %llu call%s of cuPrintf printed nothing; call cudaPrintfInit() after choosing or resetting the "
                "device and before launching\n",
                unattached_calls, unattached_calls == 1 ? "" : "s");
    return cudaSuccess;
}

/*
 * Opens the session's output if it is not open, and links every unit to it. Asks for the handle each time, because a
 * device reset makes the old handle unsafe, and the program's cuout_shutdown closes the output. The caller holds the
 * registry's lock. Returns a CUDA error, which it has reported as a failure of `call`.
 */
inline cudaError_t connect(session *own, const char *call, bool lifts_restriction)
{
    cuout_handle handle = {0};
    int status = own->out ? cuout_get_handle(own->out, &handle) : CUOUT_ERR_HANDLE;
    if (status == CUOUT_ERR_HANDLE) {
        cuout_options options = CUOUT_OPTIONS_INIT;
        options.timeout_ms = CUOUT_FOREVER; /* the callback waits while a slow file takes the text */
        own->lost = 0;
        if (!(status = cuout_open_callback(&own->out, everyone.callback, &own->text, &options)))
            status = cuout_get_handle(own->out, &handle);
    }
    if (status) {
        fprintf(stderr, "%s\n", cuout_last_error());
        return report_error(call, "cuPrintf will print nothing", cudaErrorInitializationError);
    }
    cudaError_t error = link_units(handle, lifts_restriction);
    return error ? report_error(call, cudaGetErrorString(error), error) : cudaSuccess;
}

/*
 * Flushes, so that the session holds every published message, and reports any new losses, which its output's
 * counts show. The caller holds the registry's lock.
 */
inline void collect_messages(session *own)
{
    cuout_stats stats = CUOUT_STATS_INIT;
    cuout_flush_output(own->out, CUOUT_FOREVER);
    if (cuout_get_stats(own->out, &stats) || stats.dropped + stats.refused == own->lost)
        return;
    fprintf(stderr, "cuout: cuPrintf lost %llu of its messages: too large, with a NULL format, or for want of memory\n",
            stats.dropped + stats.refused - own->lost);
    own->lost = stats.dropped + stats.refused;
}

/* Writes the session's text that was never displayed to stderr. The caller holds the registry's lock. */
inline void write_undisplayed(session *own)
{
    collect_messages(own);
    write_held(&own->text, stderr,
               "cuout: this text from cuPrintf was never displayed; call cudaPrintfDisplay() for it\n", true);
}

/*
 * Stores the current device, waits for its kernels, and returns CUDA's error. After a fault CUDA may not even name the
 * device, and the text is wanted all the more. *device is then -1, which stands for every device.
 */
inline cudaError_t wait_for_kernels(int *device)
{
    cudaError_t error = cudaGetDevice(device);
    if (error)
        *device = -1;
    return error ? error : cudaDeviceSynchronize();
}

inline bool is_open_on(const session *own, int device)
{
    return own->is_open && (device < 0 || own->device == device);
}

/* The body of cudaPrintfInit. */
inline cudaError_t begin()
{
    int device = 0;
    cudaError_t error = wait_for_kernels(&device); /* no kernel may see a half-written link */
    if (error)
        return report_error("cudaPrintfInit", cudaGetErrorString(error), error);
    std::lock_guard<std::mutex> guard(everyone.lock);
    session *own = session_of(device);
    if (!own)
        own = everyone.sessions = new session{everyone.sessions, device, false, nullptr, 0, {}};
    error = connect(own, "cudaPrintfInit", true);
    own->is_open |= !error;
    return error;
}

/* The body of cudaPrintfDisplay. */
inline cudaError_t display(FILE *file, bool with_ids)
{
    int device = 0;
    cudaError_t error = wait_for_kernels(&device);
    std::lock_guard<std::mutex> guard(everyone.lock);
    session *shown = nullptr;
    for (session *own = everyone.sessions; own; own = own->next) {
        if (!is_open_on(own, device))
            continue;
        collect_messages(shown = own);
        if (!write_held(&own->text, file, "", with_ids)) {
            fprintf(stderr, "cuout: cudaPrintfDisplay: cannot write, so the text is still held: %s\n", strerror(errno));
            return error ? error : cudaErrorOperatingSystem;
        }
    }
    if (shown)
        return error ? error : connect(shown, "cudaPrintfDisplay", false);
    if (!error)
        link_units({0}, false);
    return report_error("cudaPrintfDisplay", "there is nothing to display; call cudaPrintfInit() before launching",
                        cudaErrorMissingConfiguration);
}

/* The body of cudaPrintfEnd. */
inline void end()
{
    int device = 0;
    cudaError_t error = wait_for_kernels(&device);
    std::lock_guard<std::mutex> guard(everyone.lock);
    if (!error)
        link_units({0}, false);
    for (session *own = everyone.sessions; own; own = own->next) {
        if (!is_open_on(own, device))
            continue;
        write_undisplayed(own);
        cuout_close(own->out);
        own->out = nullptr;
        own->is_open = false;
    }
}

} // namespace CUOUT_DETAIL_NAMESPACE
} // namespace cuout_detail::compat
#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#include "../detail/restore_macros.h"

#endif
