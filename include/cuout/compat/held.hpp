/* Labels cuPrintf's messages, and writes out those that are held. Programs include cuPrintf.cuh, not this header. */
#ifndef CUOUT_COMPAT_HELD_HPP
#define CUOUT_COMPAT_HELD_HPP

#include "shared.hpp"

#include "../detail/hide_macros.h"

#ifdef __GNUC__
#pragma GCC visibility push(default) /* so that a program and its shared libraries use one copy of each function */
#endif
namespace cuout_detail::compat
{
inline namespace CUOUT_DETAIL_NAMESPACE
{

/*
 * A linear block id in hexadecimal. The host cannot work out linear ids, which need the launch's shape. So cuPrintf
 * sends the block id as the message's file, and the thread id as its line.
 */
struct block_name {
    char digits[17];
};

CUOUT_DETAIL_PURE block_name block_name_of(cuout_u64 block)
{
    block_name name = {};
    int count = 1;
    for (cuout_u64 rest = block >> 4; rest; rest >>= 4)
        count++;
    for (; count; block >>= 4)
        name.digits[--count] = (char)(block % 16 + (block % 16 < 10 ? '0' : 'a' - 10));
    return name;
}

/*
 * Writes `heading` and the held messages to `file`, and frees the messages. Writes nothing if none is held. Returns
 * false if a write fails, and then all the messages stay held.
 */
inline bool write_held(held_text *text, FILE *file, const char *heading, bool with_ids)
{
    std::lock_guard<std::mutex> guard(text->lock);
    if (!text->first)
        return true;
    if (fputs(heading, file) == EOF)
        return false;
    for (const held_message *kept = text->first; kept; kept = kept->next)
        if ((with_ids && fprintf(file, "[%llu, %d]: ", kept->block, kept->thread) < 0) ||
            fwrite(kept + 1, 1, kept->size, file) != kept->size)
            return false;
    if (fflush(file))
        return false;
    while (held_message *kept = text->first) {
        text->first = kept->next;
        free(kept);
    }
    text->end = &text->first;
    return true;
}

} // namespace CUOUT_DETAIL_NAMESPACE
} // namespace cuout_detail::compat
#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#include "../detail/restore_macros.h"

#endif
