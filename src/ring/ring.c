/* A ring's host memory: one mapping that holds the cells, their commit bytes, the board and the finish positions. */
#include "ring/ring.h"

#include "os/error.h"
#include "ring/version.h"

#include <errno.h>

/* Sites remember a tag. It starts from the clock so that two copies of cuout in one process use different ones. */
static uint32_t next_tag(void)
{
    static uint32_t last;
    uint32_t unset = 0;
    cuo_swap_if(&last, &unset, (uint32_t)(cuo_now() * 0x9e3779b97f4a7c15u >> 33) + 1);
    return cuo_add(&last, 1);
}

int cuo_ring_create(struct ring *ring, size_t bytes, bool for_device)
{
    size_t cells = bytes / CUOUT_CELL_BYTES, page = 4096;
    size_t commits_at = bytes + bytes / 4; /* the largest frame can start in the last cell */
    size_t board_at = commits_at + cells, finishes_at = board_at + sizeof(cuout_board);
    size_t total = (finishes_at + CUOUT_OUTPUT_SLOTS * sizeof *ring->finishes + page - 1) / page * page;
    char *mapping = cuo_map(total, for_device);
    if (!mapping)
        return cuo_fail(CUOUT_ERR_MEMORY, "cannot map a ring of %zu KiB: %s; ask for a smaller one", bytes >> 10,
                        strerror(errno));
    *ring = (struct ring){.mapping = mapping,
                          .mapping_bytes = total,
                          .cells = (uint32_t)cells,
                          .tag = next_tag(),
                          .makes_runs = for_device,
                          .data = (void *)mapping,
                          .commits = (void *)(mapping + commits_at),
                          .board = (void *)(mapping + board_at),
                          .finishes = (void *)(mapping + finishes_at),
                          .stuck_at = CUO_NEVER};
    ring->board->limit = cells;
    return CUOUT_OK;
}

void cuo_ring_destroy(struct ring *ring)
{
    cuo_unmap(ring->mapping, ring->mapping_bytes);
}

void cuo_ring_describe(const struct ring *ring, uintptr_t address, cuout_port *port)
{
    uintptr_t shift = address - (uintptr_t)ring->mapping;
    port->magic = CUOUT_WIRE_MAGIC;
    port->tag = ring->tag;
    port->cells = ring->cells;
    port->wires = (1u << CUO_NEWEST_WIRE) - 1;
    port->data = (cuout_chunk *)((uintptr_t)ring->data + shift);
    port->commits = (unsigned char *)((uintptr_t)ring->commits + shift);
    port->board = (cuout_board *)((uintptr_t)ring->board + shift);
    port->limit = ring->cells;
}
