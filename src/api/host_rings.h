/* The two rings that host code prints through. Each is made when it is first needed. */
#ifndef CUO_API_HOST_RINGS_H
#define CUO_API_HOST_RINGS_H

#include <cuout/wire.h>
#include <stdint.h>

/* Finds the device control block of CUO_PROGRAM_RING or CUO_CALLBACK_RING. Returns 0 or an error. */
int cuo_host_ring(int ring, cuout_device_control **control);

/* Forgets both rings, at a start or in a forked child. */
void cuo_host_rings_reset(void);

/* Waits until no call is waiting for room in the program's ring. Not for a callback. */
void cuo_host_ring_await_turn(void);
/* The producer's sleep while it waits for room. Other calls wait for their turn until cuo_host_ring_end_call. */
void cuo_host_ring_sleep(uint64_t duration);
void cuo_host_ring_end_call(void);

#endif
