/* The current headers' producer, with lane primitives for simulated warps. */
#include "lane.h"
#include "simulator.h"

#include "api/host_lane.h"

#define cuout_lane_index() (this_lane()->index)
#define cuout_lanes_active() (this_lane()->active)
#define cuout_lanes_share warp_share
#define cuout_lanes_vote warp_vote
#define cuout_lanes_match warp_match
#define cuout_lanes_sync warp_sync

/* Each warp is the second of a block of 8 by 4 by 2, unless it asks for a larger one. */
static void cuout_lane_locate(cuout_header *header)
{
    header->thread = LANES;
    header->shape = (8 + this_lane()->extra_width) | (4 + this_lane()->extra_height) << 16;
    header->launch = this_lane()->launch;
    header->block_x = this_lane()->block;
    header->block_yz = 5 | 6 << 16;
}

#undef CUOUT_DETAIL_FAST_WIRE
#define CUOUT_DETAIL_FAST_WIRE 2
#undef cuout_lane_commit
#define cuout_lane_commit(commit, value) (lives_to_commit() ? cuo_store(commit, (unsigned char)(value)) : (void)0)

#undef cuout_lane_announce
#define cuout_lane_announce(commit) (lives_to_commit() ? cuo_store(commit, CUOUT_ANNOUNCED) : (void)0)

/* Only a checksum tells the host that a bare frame's stores are done, and ThreadSanitizer cannot know that. */
__attribute__((no_sanitize("thread"), noinline)) static void send_chunk(volatile cuout_chunk *to, cuout_chunk chunk)
{
    for (int i = 0; i < 4; i++)
        to->word[i] = chunk.word[i];
}
#undef cuout_lane_send_chunk
#define cuout_lane_send_chunk send_chunk

#include "builtin/device/hook.h"

#include "api/host_producer.h"

static struct cuo_caller caller_of(cuout_handle handle, cuout_detail_site *site)
{
    const struct lane *lane = this_lane();
    cuout_u32 tag = cuout_kernel_tag_of(lane->copy, lane->grid, 1, 1);
    return (struct cuo_caller){lane->control, (cuout_u32)handle.bits, site, "kernel", tag, .refusal = NULL};
}

int lane_print(cuout_handle handle, cuout_detail_site *site, ...)
{
    cuout_chunk row[CUOUT_DETAIL_MAX_VALUES] = {0};
    cuout_layout layout = cuout_lay_out(site->types);
    cuout_place place = cuout_first_place(layout.strings);
    va_list arguments;
    va_start(arguments, site);
    for (const char *type = site->types; *type; type++) {
        cuout_chunk value = *type == CUOUT_DETAIL_TYPE_STRING ? cuout_string_chunk(va_arg(arguments, const char *), 1)
                                                              : (cuout_chunk){{(cuout_u32)va_arg(arguments, int)}};
        memcpy((char *)row + cuout_next_place(&place, *type), &value, cuout_type_bytes(*type));
    }
    va_end(arguments);
    return cuo_send_row(caller_of(handle, site), this_lane()->level, row, layout, CUOUT_OK);
}

int lane_send(cuout_handle handle, cuout_detail_site *site, cuout_chunk *row)
{
    cuout_layout layout = cuout_lay_out(site->types);
    layout.scan = 0;
    return cuo_send_row(caller_of(handle, site), this_lane()->level, row, layout, CUOUT_OK);
}

int lane_write(cuout_handle handle, const void *bytes, size_t size)
{
    static cuout_detail_site site = {.file = __FILE__, .line = __LINE__, .flags = CUOUT_DETAIL_SITE_RECORD};
    return cuo_send_record(caller_of(handle, &site), bytes, size, CUOUT_OK);
}

int lane_vprintf(struct hook_state *state, const char *format, const void *arguments)
{
    static const hook_literals none;
    return lane_vprintf_from(state, format, arguments, 0, &none);
}

int lane_vprintf_from(struct hook_state *state, const char *format, const void *arguments, cuout_u32 kernel,
                      const struct hook_literals *literals)
{
    return hook_send(state, format, arguments, kernel, literals, true);
}

void lane_put_launch_tag(cuout_u32 output, cuout_launch_tag tag)
{
    hook_put_launch_tag(this_lane()->control, output, tag);
}
