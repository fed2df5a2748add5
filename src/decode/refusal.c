/* Puts a refusal into words. */
#include "decode/refusal.h"

#include "ring/ring.h"

#define SAY(...) snprintf(text, CUO_REFUSAL_TEXT_BYTES, __VA_ARGS__)
#define RING_SETTING "CUOUT_RING_SIZE (or cuout_config.ring_bytes)"

/* Returns the most bytes that one call can send through a ring. */
static size_t room_in(size_t ring_bytes)
{
    return ring_bytes / 4 - sizeof(cuout_header);
}

/* Describes `what`, which has `bytes`, or more than that unless `is_exact`. */
static void describe_size(const char *what, size_t bytes, bool is_exact, size_t ring_bytes, char *text)
{
    size_t enough = ring_bytes;
    while (room_in(enough) < bytes && enough <= CUO_RING_MAX_BYTES)
        enough *= 2;
    char remedy[128];
    if (enough > CUO_RING_MAX_BYTES)
        snprintf(remedy, sizeof remedy, "no CUOUT_RING_SIZE is large enough, so check the size, or send it in parts");
    else if (!is_exact) /* a call has a quarter of the ring, and the fifth part covers its header and its row */
        snprintf(remedy, sizeof remedy,
                 "set " RING_SETTING " to 5 times their full size (1G at most), or send them in parts");
    else
        snprintf(remedy, sizeof remedy, "set " RING_SETTING " to %zu%c or more, or send it in parts",
                 enough >> (enough >> 20 ? 20 : 10), enough >> 20 ? 'M' : 'K');
    SAY("%s %s%zu bytes, and the limit is %zu: a quarter of the ring (%zu KiB) less a header; %s", what,
        is_exact ? "" : "at least ", bytes, room_in(ring_bytes), ring_bytes / 4 >> 10, remedy);
}

/* Describes a refusal that has only a status. */
static void describe_unknown(const struct refusal *refusal, char *text)
{
    if (refusal->status == CUOUT_ERR_LIMIT)
        SAY("it is past a limit, and its code does not say which; recompile it with this release's headers to find "
            "out, or if it sends more than %zu bytes, raise " RING_SETTING,
            room_in(refusal->ring_bytes));
    else
        SAY("its format or record is NULL or empty; recompile it with this release's headers to find out which");
}

void cuo_describe_refusal(const struct refusal *refusal, char text[CUO_REFUSAL_TEXT_BYTES])
{
    uint32_t value = refusal->value;
    switch (refusal->cause) {
    case CUOUT_CAUSE_SIZE:
        if (refusal->site && cuo_is_record(refusal->site))
            describe_size("its record has", value, value < CUOUT_STRING_WHOLE, refusal->ring_bytes, text);
        else
            describe_size("its strings and arrays need", value, false, refusal->ring_bytes, text);
        break;
    case CUOUT_CAUSE_DEFINITION:
        describe_size("its format, file and function need", room_in(refusal->ring_bytes) + 1, false,
                      refusal->ring_bytes, text);
        break;
    case CUOUT_CAUSE_WIDTH:
        SAY("a field's width is %d, and the limit is %d; use a smaller width", (int)value, CUOUT_MAX_WIDTH);
        break;
    case CUOUT_CAUSE_PRECISION:
        SAY("a number's precision is %d, and the limit is %d; use a smaller precision", (int)value, CUOUT_MAX_WIDTH);
        break;
    case CUOUT_CAUSE_ARGUMENTS:
        SAY("it has at least %u arguments, and the limit is %d arguments; split the call, or use cuout_array", value,
            CUOUT_MAX_ARGUMENTS);
        break;
    case CUOUT_CAUSE_NULL_FORMAT:
        SAY("the format is NULL; pass \"\" to print nothing");
        break;
    case CUOUT_CAUSE_NO_RECORD:
        if (value)
            SAY("its record's pointer is NULL; pass the address of the %u bytes", value);
        else
            SAY("its record has 0 bytes, and needs at least 1; skip the call when there is nothing to send");
        break;
    case CUOUT_CAUSE_TYPE:
        SAY("argument %u has a type that C11 does not; cast it", value);
        break;
    default:
        describe_unknown(refusal, text);
    }
}
