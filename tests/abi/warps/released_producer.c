/* 0.1's producer on a simulated lane. It does with a packed row what 0.1's site.hpp and device.cuh do on a GPU. */
#include "../../host/lane.h"
#include "check.h"

#include <host_lane.h>
#include <pthread.h>

#define cuout_lane_index() (this_lane()->index)
#define cuout_lanes_active() (this_lane()->active)
#define cuout_lanes_share warp_share
#define cuout_lanes_vote warp_vote
#define cuout_lanes_match warp_match
#define cuout_lanes_sync warp_sync

/* Each warp is a block of 8 by 4. */
static void cuout_lane_locate(cuout_header *header)
{
    header->shape = 8 | 4 << 16;
    header->launch = this_lane()->launch;
    header->block_x = this_lane()->block;
}

#include <cuout/detail/record.h>

/* Host code makes its site anew for each call, where a kernel's is static. Returns a copy that lasts. */
static cuout_site *keep_site(const cuout_site *site)
{
    enum { LINES = 256 };
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static cuout_site by_line[LINES];
    CHECK(site->line < LINES);
    pthread_mutex_lock(&lock);
    if (!by_line[site->line].line)
        by_line[site->line] = *site;
    pthread_mutex_unlock(&lock);
    return &by_line[site->line];
}

static cuout_port *find_port(void)
{
    cuout_port *port = this_lane()->control;
    SAME(port->magic, CUOUT_WIRE_MAGIC);
    return port;
}

int send_from_lane(cuout_handle handle, int level, const cuout_site *site, const char *function, cuout_chunk *row)
{
    struct lane *lane = this_lane();
    cuout_port *port = find_port();
    const cuout_rule *rule = &port->rules[handle.bits % CUOUT_OUTPUT_SLOTS];
    bool passes =
        site->flags & CUOUT_SITE_FAILURE ||
        cuout_may_pass(cuout_lane_peek(&rule->threads), cuout_lane_peek(&rule->near_blocks), cuout_nearest_level(level),
                       cuout_pack_thread(lane->index % 8, lane->index / 8, 0), cuout_pack_block(lane->block, 0, 0));
    uint32_t all = lane->active, passing = warp_vote(all, passes);
    if (!passes)
        return CUOUT_FILTERED;

    cuout_layout layout = cuout_lay_out(site->types);
    layout.scan = !site->format || strpbrk(site->format, "*.");
    lane->active = passing;
    int status =
        cuout_send(port, (cuout_u32)handle.bits, cuout_nearest_level(level), keep_site(site), function, row, layout, 0);
    lane->active = all;
    return status;
}

int write_from_lane(cuout_handle handle, const char *file, int line, const char *function, const void *bytes,
                    cuout_u64 size)
{
    cuout_site site = {.file = file, .line = line, .flags = CUOUT_SITE_RECORD};
    return cuout_send_record(find_port(), (cuout_u32)handle.bits, keep_site(&site), function, bytes, size, 0);
}
