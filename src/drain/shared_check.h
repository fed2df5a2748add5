/* Shares the checking of a flood's bare frames with workers. */
#ifndef CUO_DRAIN_SHARED_CHECK_H
#define CUO_DRAIN_SHARED_CHECK_H

#include "ring/ring.h"

/*
 * If `last`, the frame that was read last, is part of a flood of bare frames that the drain is not keeping up with,
 * checks those after it on several threads, so that cuo_ring_read need not. Only the drain calls this.
 */
void cuo_check_flood(struct ring *ring, const struct frame *last);

/* Forgets a check that a fork cut short. Call it before the drain starts. */
void cuo_shared_check_reset(void);

#endif
