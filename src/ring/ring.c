/*
 * A ring's host memory: one mapping for the cells, their commit bytes, the host control block and the finish positions.
 */
#include "ring/ring.h"

#include "ring/version.h"
#include "util/error.h"

#include <errno.h>

/*
 * Returns a new ring id. A site remembers the id of the ring that has its definition. Ids start from the clock, so that
 * two copies of cuout in one process use different ones.
 */
static uint32_t next_ring_id(void)
{
    static uint32_t last;
    uint32_t unset = 0;
    cuo_compare_and_swap(&last, &unset, (uint32_t)(cuo_now() * 0x9e3779b97f4a7c15u >> 33) + 1);
    return cuo_add(&last, 1);
}

int cuo_ring_create(struct ring *ring, size_t bytes, bool for_device)
{
    size_t cells = bytes / CUOUT_CELL_BYTES, page = 4096;
    size_t commits_at = bytes + bytes / 4; /* the largest frame can start in the last cell */
    size_t host_control_at = commits_at + cells, finishes_at = host_control_at + sizeof(cuout_host_control);
    size_t total = (finishes_at + CUOUT_OUTPUT_SLOTS * sizeof *ring->finishes + page - 1) / page * page;
    char *mapping = cuo_map(total, for_device);
    if (!mapping)
        return cuo_fail(CUOUT_ERR_MEMORY, "cannot map a ring of %zu KiB: %s; lower ring_bytes or CUOUT_RING_SIZE",
                        bytes >> 10, strerror(errno));
    *ring = (struct ring){.mapping = mapping,
                          .mapping_bytes = total,
                          .cells = (uint32_t)cells,
                          .ring_id = next_ring_id(),
                          .is_device = for_device,
                          .settling_time = for_device ? CUO_RING_SETTLING_TIME(bytes) : 0,
                          .data = (void *)mapping,
                          .commits = (void *)(mapping + commits_at),
                          .host_control = (void *)(mapping + host_control_at),
                          .finishes = (void *)(mapping + finishes_at),
                          .read_limit = CUO_NEVER,
                          .stuck_at = CUO_NEVER};
    ring->host_control->room_end = cells;
    return CUOUT_OK;
}

void cuo_ring_destroy(struct ring *ring)
{
    cuo_unmap(ring->mapping, ring->mapping_bytes);
}

void cuo_ring_describe(const struct ring *ring, uintptr_t address, cuout_device_control *control)
{
    uintptr_t shift = address - (uintptr_t)ring->mapping;
    control->magic = CUOUT_WIRE_MAGIC;
    control->ring_id = ring->ring_id;
    control->cells = ring->cells;
    control->wires = (1u << CUO_NEWEST_WIRE) - 1;
    if (ring->is_device && !ring->settling_time)
        control->wires &= ~(1u << (CUOUT_SMALL_WIRE - 1));
    control->data = (cuout_chunk *)((uintptr_t)ring->data + shift);
    control->commits = (unsigned char *)((uintptr_t)ring->commits + shift);
    control->host_control = (cuout_host_control *)((uintptr_t)ring->host_control + shift);
    control->room_end = ring->cells;
}
