/*
 * The state that all of a process's cuPrintf files share. Programs include cuPrintf.cuh, not this.
 *
 * Everything here is frozen, and so is outside the release's inline namespace. Files that were compiled with different
 * releases find the one registry by its name, and each reads and writes what it leads to. So the names, the layouts
 * and the meanings of the fields must never change.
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

/* Its bytes follow it. */
struct held_message {
    held_message *next;
    unsigned long long block;
    int thread;
    size_t size;
};

struct held_text {
    std::mutex lock;
    held_message *first = nullptr, **end = &first;
};

/* A cuout_callback that appends to a held_text. The message's file is the block in hex, and its line the thread. */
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

/* Negative means any. */
struct restriction {
    int thread, block;
};

/* Each translation unit has one in device memory, since without -rdc they can share no variable. */
struct link {
    cuout_handle handle;
    volatile restriction *chosen; /* the same in all of them; NULL outside a session */
    unsigned long long missed;    /* calls made while it was NULL */
    restriction room;             /* the oldest unit's is the one that they all point to */
};

struct unit {
    cudaError_t (*find_link)(link **address); /* on the current device. Only the unit's own CUDA runtime can. */
    unit *next;
};

/* Never freed, so that cuout's thread can always finish a call. */
struct session {
    session *next;
    int device;
    bool is_open;
    cuout_output *out;
    unsigned long long lost; /* that has been reported */
    held_text text;
};

struct registry {
    std::mutex lock;
    unit *units = nullptr; /* the oldest first */
    session *sessions = nullptr;
    bool is_forked = false;         /* a forked child must not repeat its parent's text */
    cuout_callback callback = hold; /* from the library that holds the registry, which outlasts the others */
};
inline registry everyone;

} // namespace cuout_detail::compat
#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#endif
