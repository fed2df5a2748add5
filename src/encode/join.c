/*
 * Keeps the unfinished line of each thread, which has the origin of its first piece. The lines have a table of their
 * own, in which a warp's lanes are neighbours. With a struct hash_table, joining a full grid's lines took three times
 * as long (measured).
 */
#include "encode/join.h"

struct line {
    struct line *next; /* in its bucket */
    struct link age;
    struct origin origin;
    uint32_t lane;
    uint64_t calls;
    struct buffer text, arguments;
    size_t bytes; /* as the joiner last counted it */
    char file[];  /* if the call gave its own */
};

static bool is_same_thread(const struct line *line, const struct entry *entry)
{
    const struct origin *a = &line->origin, *b = entry->origin;
    return a->first_thread + line->lane == b->first_thread + entry->lane &&
           !memcmp(a->block, b->block, sizeof a->block) && a->launch == b->launch && a->ring_id == b->ring_id &&
           a->rank == b->rank && cuo_is_tapped(a) == cuo_is_tapped(b) &&
           cuo_has_unknown_thread(a) == cuo_has_unknown_thread(b);
}

static struct line **bucket_of(const struct joiner *joiner, const struct origin *origin, uint32_t lane)
{
    uint64_t hash = origin->launch;
    hash = (hash * 0x9e3779b97f4a7c15u + cuo_block_number(origin)) * 0x9e3779b97f4a7c15u;
    return &joiner->buckets[((hash >> 32) + origin->first_thread + lane) & (joiner->capacity - 1)];
}

static void insert(struct joiner *joiner, struct line *line)
{
    struct line **bucket = bucket_of(joiner, &line->origin, line->lane);
    line->next = *bucket;
    *bucket = line;
}

static bool make_room(struct joiner *joiner)
{
    if (joiner->count < joiner->capacity)
        return true;
    size_t capacity = joiner->capacity ? 2 * joiner->capacity : 64;
    struct line **buckets = calloc(capacity, sizeof(void *));
    if (!buckets)
        return false;
    if (!joiner->capacity)
        cuo_list_init(&joiner->lines);
    free(joiner->buckets);
    joiner->buckets = buckets;
    joiner->capacity = capacity;
    CUO_FOR_EACH (link, &joiner->lines)
        insert(joiner, CUO_OWNER(link, struct line, age));
    return true;
}

/* Returns the unfinished line of the entry's thread, or NULL. */
static struct line *find(const struct joiner *joiner, const struct entry *entry)
{
    struct line *line = joiner->count ? *bucket_of(joiner, entry->origin, entry->lane) : NULL;
    while (line && !is_same_thread(line, entry))
        line = line->next;
    return line;
}

/* Starts an empty line for the entry's thread. Returns NULL if there is no memory. */
static struct line *begin(struct joiner *joiner, const struct entry *entry)
{
    const char *file = entry->origin->file_bytes ? entry->file : "";
    struct line *line = make_room(joiner) ? calloc(1, sizeof *line + strlen(file) + 1) : NULL;
    if (!line)
        return NULL;
    line->origin = *entry->origin;
    line->lane = entry->lane;
    memcpy(line->file, file, strlen(file) + 1);
    insert(joiner, line);
    cuo_list_append(&joiner->lines, &line->age);
    joiner->count++;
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
    line->bytes =
        sizeof *line + 4 * sizeof(void *) + line->origin.file_bytes + line->text.capacity + line->arguments.capacity;
    joiner->bytes += line->bytes;
    return true;
}

static void finish(struct joiner *joiner, struct line *line, struct outlet *outlet)
{
    if (line->text.size && line->text.bytes[line->text.size - 1] != '\n')
        cuo_buffer_append(&line->text, "\n", 1);
    outlet->take(outlet,
                 &(struct entry){&line->origin, line->lane,
                                 line->origin.file_bytes ? line->file : line->origin.site->wire.file,
                                 cuo_span_of(&line->text), cuo_span_of(&line->arguments), line->calls, .values = {0}});
    struct line **place = bucket_of(joiner, &line->origin, line->lane);
    while (*place != line)
        place = &(*place)->next;
    *place = line->next;
    cuo_list_remove(&line->age);
    joiner->count--;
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
        rest.values = (struct span){0};
    } while (rest.text.size);
    return true;
}

void cuo_joiner_flush(struct joiner *joiner, struct outlet *outlet)
{
    if (joiner->count)
        CUO_FOR_EACH (link, &joiner->lines)
            finish(joiner, CUO_OWNER(link, struct line, age), outlet);
    free(joiner->buckets);
    *joiner = (struct joiner){0};
}
