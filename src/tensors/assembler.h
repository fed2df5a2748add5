/*
 * Puts dumped tensors back together from a capture file's frames. A dump is frames of a CUOUT_DETAIL_SITE_TENSOR_PIECE
 * site, which are not messages, and then one message of a CUOUT_DETAIL_SITE_TENSOR site, which sums it up.
 */
#ifndef CUO_TENSORS_ASSEMBLER_H
#define CUO_TENSORS_ASSEMBLER_H

#include "capture/reader.h"
#include "decode/dtypes.h"

/* A whole dump. It lasts until the assembler's next call. */
struct tensor {
    struct origin origin;
    const char *name;
    const struct dtype *dtype;
    uint32_t dimensions;
    int64_t shape[CUOUT_MAX_DIMENSIONS];
    uint64_t count; /* of elements */
    uint64_t hash;  /* of the elements' bits and places */
    uint64_t nan_count;
    double least, most, mean; /* the range leaves NaNs out */
    char *elements;           /* in row-major order, from malloc. The caller may take them, and leave NULL here. */
    enum { TENSOR_WHOLE, TENSOR_SUMMARY_ONLY, TENSOR_INCOMPLETE } state; /* `elements` is NULL unless it is whole */
};

/* Starts zeroed but for `max_bytes`. Free it with cuo_assembler_free. */
struct assembler {
    uint64_t max_bytes;  /* for all tensors that are being put together, or zero for no limit */
    struct buffer dumps; /* that have had pieces, and no summary yet */
    uint64_t bytes;
    size_t abandoned; /* dumps whose summaries never came */
    struct tensor tensor;
    char name[CUOUT_MAX_NAME + 1];
};

/*
 * Takes any event of a capture whose `wants_tensors` is set. Sets `*tensor` to the dump that the event completes, or to
 * NULL. Returns 0, CUOUT_ERR_DAMAGED for a malformed frame, CUOUT_ERR_LIMIT past `max_bytes`, or CUOUT_ERR_MEMORY.
 */
int cuo_assemble(struct assembler *assembler, const struct event *event, struct tensor **tensor);

/* Returns how many dumps have had pieces and no summary, as when a job was killed in the middle of one. */
size_t cuo_count_unfinished_dumps(const struct assembler *assembler);

void cuo_assembler_free(struct assembler *assembler);

#endif
