/*
 * The state that all of a process's cuPrintf files share. Programs include cuPrintf.cuh, not this header.
 *
 * Everything here is frozen, and so is outside the release's inline namespace. Files that were compiled with different
 * releases find the one registry by its name, and each reads and writes what the registry points to. So the names, the
 * layouts and the meanings must never change. That includes the names of fields: if one differs between releases, GCC's
 * link-time optimiser reports a breach of the one-definition rule (measured).
 */
#ifndef CUOUT_COMPAT_SHARED_HPP
#define CUOUT_COMPAT_SHARED_HPP

#include "../../cuout.h"

#include <mutex>
#include <stdlib.h>

#ifdef __GNUC__
#pragma GCC visibility push(default) /* a program and its shared libraries must have one registry between them */
#endif
namespace cuout_detail::compat
{

/* A message that waits for cudaPrintfDisplay. Its `size` bytes of text follow the struct. */
struct held_message {
    held_message *next;
    unsigned long long block;
    int thread;
    size_t size;
};

/* One device's held messages, the oldest first. */
struct held_text {
    std::mutex lock;
    held_message *first = nullptr, **end = &first;
};

/*
 * A cuout_callback that appends a message to the held_text at `user`. The message's `file` is the linear block id in
 * hexadecimal, and its `line` is the linear thread id. Returns 0 or CUOUT_ERR_MEMORY.
 */
inline int hold(void *user, const cuout_message *message)
{
    held_text *text = (held_text *)user;
    held_message *kept = (held_message *)malloc(sizeof *kept + message->size);
    if (!kept)
        return CUOUT_ERR_MEMORY;
    *kept = {nullptr, strtoull(message->file, nullptr, 16), message->line, message->size};
    memcpy(kept + 1, message->bytes, message->size);
    std::lock_guard<std::mutex> guard(text->lock);
    *text->end = kept;
    text->end = &kept->next;
    return 0;
}

/* The one thread and block that cuPrintfRestrict lets print. A negative id means any. */
struct restriction {
    int thread, block;
};

/* What cuPrintf reads on the device. Each translation unit has its own, since without -rdc units share no variable. */
struct link {
    cuout_handle handle;
    volatile restriction *chosen; /* the restriction that all units obey; NULL outside a session */
    unsigned long long missed;    /* unattached calls: those made while `chosen` was NULL */
    restriction room;             /* storage for `chosen`, which points to the oldest unit's */
};

/* A translation unit that includes cuPrintf.cuh. Only the unit's own CUDA runtime can find its link. */
struct unit {
    cudaError_t (*find_link)(link **address); /* on the current device */
    unit *next;
};

/*
 * One device's state between cudaPrintfInit and cudaPrintfEnd. It is never freed, so that a callback on cuout's thread
 * can always finish.
 */
struct session {
    session *next;
    int device;
    bool is_open;
    cuout_output *out;
    unsigned long long lost; /* how many lost messages have been reported */
    held_text text;
};

struct registry {
    std::mutex lock;
    unit *units = nullptr; /* the oldest first */
    session *sessions = nullptr;
    bool is_forked = false;         /* a forked child must not repeat its parent's text */
    cuout_callback callback = hold; /* from the shared object that holds the registry, which outlasts the others */
};
inline registry everyone;

} // namespace cuout_detail::compat
#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#endif
