/* Keeps the unfinished line of each thread. A line has the origin of its first piece. */
#include "encode/join.h"

struct line {

    struct link age;
    struct origin origin;
    uint32_t lane;
    uint64_t calls;
    struct buffer text, arguments;
    size_t bytes; /* as the joiner last counted it */
    char file[];  /* if the call gave its own */
};

struct thread_key {
    uint64_t launch, block, thread_and_ring, rank;
};

struct thread_line {
    struct thread_key key;
    struct line *line;
};
#define BY_THREAD ((struct hash_shape){sizeof(struct thread_line), sizeof(struct thread_key)})

static struct thread_key key_of(const struct origin *origin, uint32_t lane)
{
    return (struct thread_key){origin->launch, cuo_block_number(origin),
                               (uint64_t)(origin->first_thread + lane) << 32 | origin->ring_id, (uint64_t)origin->rank};
}

/* Returns the unfinished line of the entry's thread, or NULL. */
static struct line *find(const struct joiner *joiner, const struct entry *entry)
{
    struct thread_key key = key_of(entry->origin, entry->lane);
    const struct thread_line *found = cuo_hash_find(&joiner->by_thread, BY_THREAD, &key);
    return found ? found->line : NULL;
}

/* Starts an empty line for the entry's thread. Returns NULL if there is no memory. */
static struct line *begin(struct joiner *joiner, const struct entry *entry)
{
    const char *file = entry->origin->file_bytes ? entry->file : "";
    struct thread_key key = key_of(entry->origin, entry->lane);
    struct line *line = calloc(1, sizeof *line + strlen(file) + 1);
    struct thread_line *place = line ? cuo_hash_add(&joiner->by_thread, BY_THREAD, &key) : NULL;
    if (!place) {
        free(line);
        return NULL;
    }
    place->line = line;
    line->origin = *entry->origin;
    line->lane = entry->lane;
    memcpy(line->file, file, strlen(file) + 1);
    if (!joiner->lines.after)
        cuo_list_init(&joiner->lines);
    cuo_list_append(&joiner->lines, &line->age);
    return line;
}

/* Appends a piece, and leaves room for a newline. Returns false if there is no memory. */
static bool extend(struct joiner *joiner, struct line *line, const struct entry *piece)
{
    if (!cuo_buffer_reserve(&line->text, piece->text.size + 1) ||
        (piece->arguments.size && !cuo_buffer_reserve(&line->arguments, piece->arguments.size + 1)))
        return false;
    cuo_buffer_append(&line->text, piece->text.bytes, piece->text.size);
    cuo_buffer_append(&line->arguments, ",", line->arguments.size && piece->arguments.size);
    cuo_buffer_append(&line->arguments, piece->arguments.bytes, piece->arguments.size);
    line->calls += piece->calls;
    joiner->bytes -= line->bytes;
    line->bytes = sizeof *line + sizeof(struct thread_line) + 3 * sizeof(void *) + line->origin.file_bytes +
                  line->text.capacity + line->arguments.capacity;
    joiner->bytes += line->bytes;
    return true;
}

static void finish(struct joiner *joiner, struct line *line, struct outlet *outlet)
{
    if (line->text.size && line->text.bytes[line->text.size - 1] != '\n')
        cuo_buffer_append(&line->text, "\n", 1);
    outlet->take(outlet, &(struct entry){&line->origin, line->lane,
                                         line->origin.file_bytes ? line->file : line->origin.site->wire.file,
                                         cuo_span_of(&line->text), cuo_span_of(&line->arguments), line->calls});
    struct thread_key key = key_of(&line->origin, line->lane);
    cuo_hash_remove(&joiner->by_thread, BY_THREAD, &key);
    cuo_list_remove(&line->age);

    joiner->bytes -= line->bytes;
    cuo_buffer_free(&line->text);
    cuo_buffer_free(&line->arguments);
    free(line);
}

bool cuo_joiner_add(struct joiner *joiner, const struct entry *entry, struct outlet *outlet)
{
    if (entry->origin->is_summary ||
        entry->origin->site->wire.flags &
            (CUOUT_DETAIL_SITE_LINE | CUOUT_DETAIL_SITE_FAILURE | CUOUT_DETAIL_SITE_RECORD)) {
        outlet->take(outlet, entry); /* whole already, and no part of what the thread may be building */
        return true;
    }
    struct line *line = find(joiner, entry);
    struct entry rest = *entry;
    do { /* a call's arguments go with its first line, and it counts with its last */
        const char *newline = memchr(rest.text.bytes, '\n', rest.text.size);
        struct entry piece = rest;
        piece.text.size = newline ? (size_t)(newline + 1 - rest.text.bytes) : rest.text.size;
        piece.calls = piece.text.size == rest.text.size ? rest.calls : 0;
        if (!line && (newline || !piece.text.size)) {
            outlet->take(outlet, &piece);
        } else if (!(line || (line = begin(joiner, entry))) || !extend(joiner, line, &piece)) {
            if (line)
                finish(joiner, line, outlet);
            outlet->take(outlet, &rest);
            return false;
        } else if (newline) {
            finish(joiner, line, outlet);
            line = NULL;
        }
        rest.text = (struct span){rest.text.bytes + piece.text.size, rest.text.size - piece.text.size};
        rest.arguments.size = 0;
    } while (rest.text.size);
    return true;
}

void cuo_joiner_flush(struct joiner *joiner, struct outlet *outlet)
{
    if (joiner->by_thread.count)
        CUO_FOR_EACH (link, &joiner->lines)
            finish(joiner, CUO_OWNER(link, struct line, age), outlet);
    cuo_hash_free(&joiner->by_thread);
    *joiner = (struct joiner){0};
}
