/* A rendered buffer: messages as text or bytes, in order, that no longer need the ring. */
#ifndef CUO_RENDER_RENDERED_H
#define CUO_RENDER_RENDERED_H

#include "decode/group.h"

/* Starts zeroed but for `separate`, `typed` and `keeps_values`. Free it with cuo_rendered_free. */
struct rendered_buffer {
    struct buffer text;
    struct buffer ends;      /* a uint32_t for each message: where its text ends */
    struct buffer origins;   /* if `separate`: a struct origin for each group, and its file name if it has one */
    struct buffer arguments; /* if `typed`: each message's arguments as JSON values with commas, and then a NUL */
    struct buffer values;    /* if `keeps_values`: each message's values, as decode/values.h has them */
    bool separate;           /* messages are read one by one, so each has an origin, and a NUL at its end */
    bool typed;
    bool keeps_values;      /* for a program, which may ask for arguments; it needs `separate` */
    uint64_t format_errors; /* error markers in the text */
    uint64_t damaged;       /* values that had been overwritten in the ring */
    int status;             /* of the diagnostic that it holds */
    bool is_mid_line;       /* the last message that has a prefix does not end its line */
    bool cuts_line;         /* a prefix comes after such a message */
};

/* One message of a separate buffer, or a line that was joined from several. */
struct entry {
    const struct origin *origin;
    uint32_t lane;
    const char *file;
    struct span text, arguments;
    uint64_t calls;     /* how many calls count as delivered once this entry is */
    struct span values; /* NULL for a joined line or a summary, and if its buffer keeps none */
};

/* The next stage that entries go to. */
struct outlet {
    void (*take)(struct outlet *outlet, const struct entry *entry);
};

static inline size_t cuo_rendered_count(const struct rendered_buffer *rendered)
{
    return rendered->ends.size / sizeof(uint32_t);
}

/* Returns the size of the text of the first `count` messages, with any NULs. */
static inline size_t cuo_rendered_end(const struct rendered_buffer *rendered, size_t count)
{
    return count ? ((const uint32_t *)(const void *)rendered->ends.bytes)[count - 1] : 0;
}

/* Returns how many messages lie whole within the first `bytes`. */
size_t cuo_rendered_count_within(const struct rendered_buffer *rendered, size_t bytes);
/* Returns the memory that the buffer takes. */
size_t cuo_rendered_footprint(const struct rendered_buffer *rendered);

/* How full a buffer is, so that a step that fails part way can be undone by cuo_rendered_truncate. */
struct rendered_size {
    size_t text, ends, origins, arguments, values;
};

static inline struct rendered_size cuo_rendered_size(const struct rendered_buffer *rendered)
{
    return (struct rendered_size){rendered->text.size, rendered->ends.size, rendered->origins.size,
                                  rendered->arguments.size, rendered->values.size};
}

void cuo_rendered_truncate(struct rendered_buffer *rendered, struct rendered_size before);

/* Adds the origin of the next messages. A NULL `file` means the site's. Returns false if there is no memory. */
bool cuo_rendered_add_origin(struct rendered_buffer *rendered, struct origin origin, const struct span *file);
/* Ends a message whose text has been appended. Returns false if there is no memory. */
bool cuo_rendered_close_entry(struct rendered_buffer *rendered, const struct entry *entry);
/* Copies into a zeroed buffer, with no room to spare. Returns false if there is no memory. */
bool cuo_rendered_copy(struct rendered_buffer *to, const struct rendered_buffer *from);

/* Empties the buffer, and keeps its memory. */
void cuo_rendered_clear(struct rendered_buffer *rendered);
void cuo_rendered_free(struct rendered_buffer *rendered);

/* A place in a separate buffer. Starts zeroed. */
struct rendered_cursor {
    size_t index, next_origin, next_arguments, next_values;
    struct origin origin;
    const char *file;
};

/* Reads the next entry, which lasts until the next call. Returns false at the end. */
bool cuo_rendered_next(const struct rendered_buffer *rendered, struct rendered_cursor *cursor, struct entry *entry);

/* Returns an entry for a line of cuout's own. A diagnostic has a NULL `origin`. */
struct entry cuo_entry_of_line(const char *line, const struct origin *origin);
/* Returns an entry as the public struct, which points into it. */
cuout_message cuo_message_of(const struct entry *entry);
/* A faster cuo_message_of, for another entry with the origin that `*message` has. */
void cuo_message_move(cuout_message *message, const struct entry *entry);

#endif
