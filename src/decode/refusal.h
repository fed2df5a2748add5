/* Why a call was refused, and how to say so. */
#ifndef CUO_DECODE_REFUSAL_H
#define CUO_DECODE_REFUSAL_H

#include "decode/site.h"

struct refusal {
    const struct site *site; /* NULL if it is not known */
    int status;              /* CUOUT_ERR_LIMIT or CUOUT_ERR_INVALID */
    uint32_t cause;          /* a cuout_cause, or a later release's */
    uint32_t value;          /* as cuout_cause says */
    size_t ring_bytes;
};

enum { CUO_REFUSAL_TEXT_BYTES = 512 };

/* Writes the cause, its value, the limit and the remedy, as a clause about "the call". */
void cuo_describe_refusal(const struct refusal *refusal, char text[CUO_REFUSAL_TEXT_BYTES]);

#endif
