/* Sends one call from host code. */
#ifndef CUO_HOST_SEND_H
#define CUO_HOST_SEND_H

#include <cuout.h>

/* With a `refusal` other than zero, the call is only counted. */
int cuo_host_send(cuout_handle handle, const cuout_site *wire, const char *function, cuout_chunk *row, int refusal);

#endif
