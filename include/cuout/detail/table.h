/* Reads a capture file in bulk, as columns. These calls are for the Python package of the same release. */
#ifndef CUOUT_DETAIL_TABLE_H
#define CUOUT_DETAIL_TABLE_H

#include "../../cuout.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cuout_detail_table cuout_detail_table;

/* What a table collects. */
enum cuout_detail_table_mode {
    CUOUT_DETAIL_TABLE_COLUMNS,  /* each site's rows, which are a place and then the arguments */
    CUOUT_DETAIL_TABLE_MESSAGES, /* text, records and places in the file's order, and each site's rows of arguments */
    CUOUT_DETAIL_TABLE_TEXT,     /* only text */
    CUOUT_DETAIL_TABLE_RECORDS   /* only records, end to end */
};

/* The buffers that a table fills. */
enum cuout_detail_table_part {
    CUOUT_DETAIL_TABLE_BYTES,     /* records end to end; or each message's text or record, and a NUL */
    CUOUT_DETAIL_TABLE_ENDS,      /* a uint32_t for each message: where its NUL ends */
    CUOUT_DETAIL_TABLE_PLACES,    /* a cuout_detail_table_place for each message */
    CUOUT_DETAIL_TABLE_ROWS,      /* of one site */
    CUOUT_DETAIL_TABLE_ITEMS,     /* of one column: its strings or arrays, end to end */
    CUOUT_DETAIL_TABLE_ITEM_ENDS, /* of one column: a uint64_t for each item. A row has its item's number, or -1. */
};

/* Where and when a message was sent. An index that is not known is -1. */
typedef struct cuout_detail_table_place {
    long long number; /* of the message in the file; under CUOUT_DETAIL_TABLE_MESSAGES, of its site */
    long long time_ns, device_time_ns, launch;
    int block[3], thread[3];
    int rank;
    short multiprocessor;
    signed char device, level;
} cuout_detail_table_place;

/*
 * Opens a memory output that gets a capture file's blocks of messages, and none of its other blocks. A view is always
 * whole blocks.
 */
CUOUT_API int cuout_detail_open_blocks(cuout_output **out, const cuout_options *options);

/*
 * Opens a table of the file at `path`, or with NULL, of the blocks that will be fed to it. Unless `prefix` is NULL, the
 * table has only messages whose format, or whose text from the tap, starts with it. `record_bytes` is the size that
 * records must have under CUOUT_DETAIL_TABLE_RECORDS.
 */
CUOUT_API int cuout_detail_table_open(cuout_detail_table **table, const char *path, int mode, const char *prefix,
                                      size_t record_bytes);

/* Copies in some bytes from a cuout_detail_open_blocks. All the earlier ones must have been read. */
CUOUT_API int cuout_detail_table_feed(cuout_detail_table *table, const char *bytes, size_t size);

/*
 * Collects about `count` more messages, or fewer if they are large. Returns what cuout_reader_next does, or
 * CUOUT_ERR_LOST for a record of the wrong size. CUOUT_END can come with messages, and can be followed by a feed.
 */
CUOUT_API int cuout_detail_table_read(cuout_detail_table *table, size_t count);

/*
 * Stores in `*json` an object that describes a site and its rows, which lasts until the next call. Sites are numbered
 * from zero, in the order of their first messages. Returns CUOUT_END if there is no such site yet.
 */
CUOUT_API int cuout_detail_table_describe(cuout_detail_table *table, size_t site, const char **json);

/* Hands a buffer over, for cuout_detail_table_free, and begins an empty one. An empty one can be NULL. */
CUOUT_API int cuout_detail_table_take(cuout_detail_table *table, int part, size_t site, size_t column, void **bytes,
                                      size_t *size);
CUOUT_API void cuout_detail_table_free(void *bytes);

/* Stores what cuout_reader_get_info does. */
CUOUT_API int cuout_detail_table_get_info(cuout_detail_table *table, const cuout_capture_info **info);

CUOUT_API int cuout_detail_table_close(cuout_detail_table *table);

/* Opens a reader of tensors that is fed as a table is. cuout_tensors_next returns CUOUT_ERR_TIMEOUT for more. */
CUOUT_API int cuout_detail_tensors_open_fed(cuout_tensors **tensors);
CUOUT_API int cuout_detail_tensors_feed(cuout_tensors *tensors, const char *bytes, size_t size);

/* Returns 1 if a reader of tensors has passed any text of the built-in printf, and otherwise 0. */
CUOUT_API int cuout_detail_tensors_saw_printf(cuout_tensors *tensors);

#ifdef __cplusplus
}
#endif
#endif
