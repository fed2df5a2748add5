/* Reads a capture file through a window, checks each block's checksums, and finds the next one after damage. */
#include "capture/blocks.h"

#include "capture/crc.h"
#include "os/os.h"
#include "util/error.h"

enum {
    READ_BYTES = 256 << 10,
    LARGE_BLOCK_BYTES = 64 << 10,
    LEAD_BYTES = 64 << 10 /* a capture's first block is small, so even with that damaged, another starts within this */
};

static size_t held(const struct blocks *blocks)
{
    return blocks->window.size - blocks->at;
}

static void advance(struct blocks *blocks, size_t bytes)
{
    blocks->at += bytes;
    blocks->offset += bytes;
}

static void move_to_front(struct blocks *blocks)
{
    if (blocks->at)
        memmove(blocks->window.bytes, blocks->window.bytes + blocks->at, held(blocks));
    blocks->window.size -= blocks->at;
    blocks->at = 0;
}

int cuo_blocks_feed(struct blocks *blocks, struct span bytes)
{
    move_to_front(blocks);
    return cuo_buffer_append(&blocks->window, bytes.bytes, bytes.size) ? CUOUT_OK : cuo_out_of_memory();
}

/* A read stops at the header after a large block, since whatever follows that block must be moved to the front. */
static size_t bytes_to_read(const struct blocks *blocks, size_t wanted)
{
    size_t enough = wanted - held(blocks) + sizeof(struct block_header),
           room = blocks->window.capacity - blocks->window.size;
    return wanted < LARGE_BLOCK_BYTES ? READ_BYTES : enough < room ? enough : room;
}

/* Reads until `wanted` bytes are held, or returns CUOUT_END. The window grows only as bytes really arrive. */
static int fill(struct blocks *blocks, size_t wanted)
{
    struct buffer *window = &blocks->window;
    while (held(blocks) < wanted) {
        if (blocks->is_fed || (blocks->non_blocking && !cuo_file_wait(blocks->fd, 0)))
            return CUOUT_ERR_TIMEOUT;
        if (blocks->at >= held(blocks))
            move_to_front(blocks);
        size_t size;
        if (!cuo_buffer_reserve(window, READ_BYTES))
            return cuo_out_of_memory();
        int error = cuo_file_read_some(blocks->fd, window->bytes + window->size, bytes_to_read(blocks, wanted), &size);
        if (error)
            return cuo_fail(CUOUT_ERR_IO, "cannot read %.700s: %s", blocks->name, cuo_strerror(error));
        if (!size)
            return blocks->follows ? CUOUT_ERR_TIMEOUT : CUOUT_END;
        if (blocks->copy) /* the caller checks the stream for an error */
            fwrite(window->bytes + window->size, 1, size, blocks->copy);
        window->size += size;
    }
    return CUOUT_OK;
}

static bool read_header(const struct blocks *blocks, struct block_header *header)
{
    memcpy(header, blocks->window.bytes + blocks->at, sizeof *header);
    return !memcmp(header->magic, CUO_CAPTURE_MAGIC, sizeof header->magic) &&
           header->header_crc == cuo_header_crc(header);
}

static void pass_damage(struct blocks *blocks, size_t bytes)
{
    if (!blocks->in_damage)
        blocks->bad_from = blocks->offset;
    blocks->in_damage = true;
    advance(blocks, bytes);
}

static int refuse_kind(const struct blocks *blocks)
{
    return cuo_fail(
        CUOUT_ERR_INVALID,
        "%.700s is not a capture file; cuout writes one to a path that ends in .cuout, and it must not be compressed",
        blocks->name);
}

/* Returns CUOUT_ERR_DAMAGED. `status` is CUOUT_END if the damage runs to the end of the file, and else zero. */
static int report_damage(struct blocks *blocks, int status)
{
    if (status)
        pass_damage(blocks, held(blocks));
    blocks->in_damage = false;
    blocks->has_next = !status;
    if (status)
        return cuo_fail(CUOUT_ERR_DAMAGED,
                        "%.700s is cut short or damaged at offset %llu; its last %llu bytes are no whole block",
                        blocks->name, (unsigned long long)blocks->bad_from,
                        (unsigned long long)(blocks->offset - blocks->bad_from));
    return cuo_fail(CUOUT_ERR_DAMAGED, "%.700s is damaged at offset %llu; the next whole block is at %llu",
                    blocks->name, (unsigned long long)blocks->bad_from, (unsigned long long)blocks->offset);
}

static int at_end(struct blocks *blocks)
{
    size_t size = held(blocks) < 8 ? held(blocks) : 8;
    if (!blocks->offset && !size)
        return blocks->found_any
                   ? CUOUT_END
                   : (blocks->found_any = true,
                      cuo_fail(CUOUT_ERR_DAMAGED,
                               "%.700s is empty: nothing has opened it for cuout, or it is cut short at offset 0",
                               blocks->name));
    if (!blocks->found_any && (blocks->offset || memcmp(blocks->window.bytes, CUO_CAPTURE_MAGIC, size) != 0))
        return refuse_kind(blocks);
    blocks->found_any = true;
    return size || blocks->in_damage ? report_damage(blocks, CUOUT_END) : CUOUT_END;
}

/* A killed job can leave half a block with a later run's blocks after it, so the search goes on inside a bad body. */
static void pass_body(struct blocks *blocks, size_t size)
{
    blocks->wasted += size;
    bool affordable = blocks->wasted <= 4 * (blocks->offset + size); /* headers within headers must not take for ever */
    pass_damage(blocks, sizeof(struct block_header) + (affordable ? 0 : size));
}

int cuo_blocks_next(struct blocks *blocks, struct block_header *header, char **body)
{
    for (;;) {
        int status = fill(blocks, sizeof *header);
        if (status)
            return status == CUOUT_END ? at_end(blocks) : status;
        if (!read_header(blocks, header)) {
            const char *here = blocks->window.bytes + blocks->at,
                       *next = memchr(here + 1, *CUO_CAPTURE_MAGIC, held(blocks) - 1);
            blocks->found_any |= !memcmp(here, CUO_CAPTURE_MAGIC, sizeof header->magic) && !blocks->offset;
            pass_damage(blocks, next ? (size_t)(next - here) : held(blocks));
            if (!blocks->found_any && blocks->offset > LEAD_BYTES)
                return refuse_kind(blocks);
            continue;
        }
        blocks->found_any = true;
        status = header->size > CUO_MAX_BLOCK_BYTES ? CUOUT_END : fill(blocks, sizeof *header + header->size);
        if (status && status != CUOUT_END)
            return status;
        if (status) {
            pass_damage(blocks, sizeof *header);
        } else if (cuo_body_crc(blocks->window.bytes + blocks->at + sizeof *header, header->size) != header->body_crc) {
            pass_body(blocks, header->size);
        } else if (blocks->in_damage) {
            return report_damage(blocks, CUOUT_OK);
        } else {
            break;
        }
    }
    /* Only damage leaves a block unaligned. Its header, which has been copied, gives it the room to move back. */
    char *start = blocks->window.bytes + blocks->at + sizeof *header,
         *aligned = start - blocks->at % CUO_ENTRY_ALIGNMENT;
    *body = aligned == start ? start : memmove(aligned, start, header->size);
    advance(blocks, sizeof *header + header->size);
    return CUOUT_OK;
}
