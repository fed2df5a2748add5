/* What lies between cudaPrintfInit and cudaPrintfEnd on each device. Programs include cuPrintf.cuh, not this. */
#ifndef CUOUT_COMPAT_SESSION_HPP
#define CUOUT_COMPAT_SESSION_HPP

#include "held.hpp"

#include <errno.h>

#ifdef __GNUC__
#pragma GCC visibility push(default) /* so that a program and its shared libraries use one copy of each function */
#endif
namespace cuout_detail::compat
{
inline namespace CUOUT_DETAIL_NAMESPACE
{

inline cudaError_t complain(const char *call, const char *cause, cudaError_t error)
{
    fprintf(stderr, "cuout: %s: %s\n", call, cause);
    return error;
}

/* All the functions from here to `give_up_text` need the registry's lock. */

inline session *session_of(int device)
{
    session *own = everyone.sessions;
    while (own && own->device != device)
        own = own->next;
    return own;
}

/* Gives the handle to each unit, or with a zero one takes it away. Either way, reports the calls that had none. */
inline cudaError_t link_units(cuout_handle handle, bool lifts_restriction)
{
    restriction *chosen = nullptr;
    cuout_u64 missed = 0;
    for (unit *each = everyone.units; each; each = each->next) {
        link *address, now;
        if (each->find_link(&address)) /* it has no code for this GPU, or its library is still being loaded */
            continue;
        if (cudaError_t error = cudaMemcpy(&now, address, sizeof now, cudaMemcpyDeviceToHost))
            return error;
        if (handle.bits && !chosen)
            chosen = &address->room;
        if (now.handle.bits == handle.bits && now.chosen == chosen && !now.missed && !lifts_restriction)
            continue;
        missed += now.missed;
        link wanted = {handle, chosen, 0, {-1, -1}};
        if (cudaError_t error = cudaMemcpy(address, &wanted, sizeof wanted, cudaMemcpyHostToDevice))
            return error;
        if (cudaError_t error = cudaStreamSynchronize(nullptr)) /* a non-blocking stream would not wait for the copy */
            return error;
    }
    if (missed)
        fprintf(stderr,
                "cuout: %llu call%s of cuPrintf printed nothing; call cudaPrintfInit() after choosing or resetting the "
                "device and before launching\n",
                missed, missed == 1 ? "" : "s");
    return cudaSuccess;
}

/* Asks for the handle each time: a reset makes the old one unsafe, and the program's cuout_shutdown closes the output.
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
        return complain(call, "cuPrintf will print nothing", cudaErrorInitializationError);
    }
    cudaError_t error = link_units(handle, lifts_restriction);
    return error ? complain(call, cudaGetErrorString(error), error) : cudaSuccess;
}

/* Brings in what is published. A flush's status can be about the program's other outputs, so this one's counts decide.
 */
inline void gather(session *own)
{
    cuout_stats stats = CUOUT_STATS_INIT;
    if (cuout_get_stats(own->out, &stats)) /* after a shutdown, a flush would start cuout again */
        return;
    cuout_flush();
    if (cuout_get_stats(own->out, &stats) || stats.dropped + stats.refused == own->lost)
        return;
    fprintf(stderr, "cuout: cuPrintf lost %llu of its messages: too large, with a NULL format, or for want of memory\n",
            stats.dropped + stats.refused - own->lost);
    own->lost = stats.dropped + stats.refused;
}

inline void give_up_text(session *own)
{
    gather(own);
    release(&own->text, stderr, "cuout: this text from cuPrintf was never displayed; call cudaPrintfDisplay() for it\n",
            true);
}

/* After a fault CUDA may not even name the device, and the text is wanted all the more. Then -1 stands for each one. */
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

inline cudaError_t begin()
{
    int device = 0;
    cudaError_t error = wait_for_kernels(&device); /* none may see half of a link */
    if (error)
        return complain("cudaPrintfInit", cudaGetErrorString(error), error);
    std::lock_guard<std::mutex> guard(everyone.lock);
    session *own = session_of(device);
    if (!own)
        own = everyone.sessions = new session{everyone.sessions, device, false, nullptr, 0, {}};
    error = connect(own, "cudaPrintfInit", true);
    own->is_open |= !error;
    return error;
}

inline cudaError_t display(FILE *file, bool with_ids)
{
    int device = 0;
    cudaError_t error = wait_for_kernels(&device);
    std::lock_guard<std::mutex> guard(everyone.lock);
    session *shown = nullptr;
    for (session *own = everyone.sessions; own; own = own->next) {
        if (!is_open_on(own, device))
            continue;
        gather(shown = own);
        if (!release(&own->text, file, "", with_ids)) {
            fprintf(stderr, "cuout: cudaPrintfDisplay: cannot write, so the text is still held: %s\n", strerror(errno));
            return error ? error : cudaErrorOperatingSystem;
        }
    }
    if (shown)
        return error ? error : connect(shown, "cudaPrintfDisplay", false);
    if (!error)
        link_units({0}, false);
    return complain("cudaPrintfDisplay", "there is nothing to display; call cudaPrintfInit() before launching",
                    cudaErrorMissingConfiguration);
}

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
        give_up_text(own);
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

#endif
