/* Labels cuPrintf's messages, and writes out those that are held. Programs include cuPrintf.cuh, not this. */
#ifndef CUOUT_COMPAT_HELD_HPP
#define CUOUT_COMPAT_HELD_HPP

#include "shared.hpp"

#ifdef __GNUC__
#pragma GCC visibility push(default) /* as in session.hpp */
#endif
namespace cuout_detail::compat
{
inline namespace CUOUT_DETAIL_NAMESPACE
{

/* Linear ids need the launch's shape, which no message has. So they travel as its file, in hexadecimal, and its line.
 */
struct block_name {
    char digits[17];
};

CUOUT_DETAIL_PURE block_name spell(cuout_u64 block)
{
    block_name name = {};
    int count = 1;
    for (cuout_u64 rest = block >> 4; rest; rest >>= 4)
        count++;
    for (; count; block >>= 4)
        name.digits[--count] = (char)(block % 16 + (block % 16 < 10 ? '0' : 'a' - 10));
    return name;
}

/* Writes `heading` and the messages, if there are any. False where the file fails, and then they all stay held. */
inline bool release(held_text *text, FILE *file, const char *heading, bool with_ids)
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

#endif
