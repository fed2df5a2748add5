/* Sends one call from host code. */
#ifndef CUO_API_HOST_SEND_H
#define CUO_API_HOST_SEND_H

#include <cuout.h>
#include <cuout/detail/builtin.h>
#include <cuout/wire.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

struct call {
    cuout_handle handle;
    int level;
    const cuout_detail_site *site;
    const char *function;
    const void *record; /* only for a site that has CUOUT_DETAIL_SITE_RECORD */
    cuout_u64 record_bytes;
    bool is_tapped;                  /* the text is the driver's, and not the calling thread's */
    const cuout_detail_place *place; /* of tapped text, or NULL if it is unknown */
};

/* Waits for room in the ring, and returns the call's status. With a `refusal` other than zero, the call is only
 * counted, and `row` says why: see cuout_note_cause. */
int cuo_host_send(const struct call *call, cuout_chunk *row, int refusal);

/* Copies the next argument, which is a number or a pointer of this type, to `to`. */
void cuo_take_scalar(void *to, char type, va_list *arguments);

/* Returns the calling thread's number, which counts from 1 in the order of first use. */
uint32_t cuo_host_thread_number(void);

#endif
