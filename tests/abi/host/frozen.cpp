/*
 * The layouts of the C++ types that files of different releases share. It is compiled with -fno-access-control.
 * Some offsets are counted from a standard type's size, which differs between platforms.
 */
#include <cuout/cuout.hpp>

#include <cuda_runtime_api.h>

#include <cuout/compat/session.hpp>

#include <cstddef>

#pragma GCC diagnostic ignored "-Winvalid-offsetof"

#define SIZE(Type, bytes) static_assert(sizeof(Type) == (bytes))
#define FIELD(Type, field, offset, bytes) \
    static_assert(offsetof(Type, field) == (offset) && sizeof(Type::field) == (bytes))

using namespace cuout_detail::compat;
using cuout_detail::library, cuout_detail::receiver;
using device_link = cuout_detail::compat::link;
constexpr size_t base = sizeof(std::runtime_error), mutex = sizeof(std::mutex);

SIZE(cuout::error, base + 8);
FIELD(cuout::error, status_, base, 4);

SIZE(cuout::output, 64);
FIELD(cuout::output, out_, 0, 8);
FIELD(cuout::output, library_, 8, 48);
FIELD(cuout::output, receiver_, 56, 8);

FIELD(library, last_error, 0, 8);
FIELD(library, get_handle, 8, 8);
FIELD(library, memory_view, 16, 8);
FIELD(library, close_timeout, 24, 8);
FIELD(library, set_error, 32, 8);
FIELD(library, notify, 40, 8);

SIZE(receiver, 24);
FIELD(receiver, thrown, 8, 8);
FIELD(receiver, abandoned, 16, 1);

SIZE(held_message, 32);
FIELD(held_message, next, 0, 8);
FIELD(held_message, block, 8, 8);
FIELD(held_message, thread, 16, 4);
FIELD(held_message, size, 24, 8);

SIZE(held_text, mutex + 16);
FIELD(held_text, lock, 0, mutex);
FIELD(held_text, first, mutex, 8);
FIELD(held_text, end, mutex + 8, 8);

SIZE(restriction, 8);
FIELD(restriction, thread, 0, 4);
FIELD(restriction, block, 4, 4);

SIZE(device_link, 32);
FIELD(device_link, handle, 0, 8);
FIELD(device_link, chosen, 8, 8);
FIELD(device_link, missed, 16, 8);
FIELD(device_link, room, 24, 8);

SIZE(unit, 16);
FIELD(unit, find_link, 0, 8);
FIELD(unit, next, 8, 8);

SIZE(session, mutex + 48);
FIELD(session, next, 0, 8);
FIELD(session, device, 8, 4);
FIELD(session, is_open, 12, 1);
FIELD(session, out, 16, 8);
FIELD(session, lost, 24, 8);
FIELD(session, text, 32, mutex + 16);

SIZE(registry, mutex + 32);
FIELD(registry, lock, 0, mutex);
FIELD(registry, units, mutex, 8);
FIELD(registry, sessions, mutex + 8, 8);
FIELD(registry, is_forked, mutex + 16, 1);
FIELD(registry, callback, mutex + 24, 8);
