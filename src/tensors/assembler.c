/* A dump's pieces come in any order, among other dumps' pieces. Its context and launch tell which they are. */
#include "tensors/assembler.h"

#include "decode/row.h"
#include "decode/tensor_frames.h"
#include "util/error.h"

/* A GPU runs at most 128 kernels at once, so any more dumps than this have lost their summaries. */
enum { MAX_DUMPS = 4096 };

struct dump {
    uint32_t ring_id;
    int device, rank;
    uint64_t launch;
    uint64_t total, received, hash;
    char *elements;
};

static struct dump *dumps_of(const struct assembler *assembler, size_t *count)
{
    *count = assembler->dumps.size / sizeof(struct dump);
    return (struct dump *)(void *)assembler->dumps.bytes;
}

static struct dump *find_dump(const struct assembler *assembler, const struct origin *origin)
{
    size_t count;
    for (struct dump *dumps = dumps_of(assembler, &count); count--;)
        if (dumps[count].launch == origin->launch && dumps[count].ring_id == origin->ring_id &&
            dumps[count].device == origin->device && dumps[count].rank == origin->rank)
            return &dumps[count];
    return NULL;
}

static void remove_dump(struct assembler *assembler, struct dump *dump)
{
    assembler->bytes -= dump->total;
    free(dump->elements);
    assembler->dumps.size -= sizeof *dump;
    memmove(dump, dump + 1, (size_t)(assembler->dumps.bytes + assembler->dumps.size - (char *)dump));
}

static int add_dump(struct assembler *assembler, const struct origin *origin, uint64_t total, struct dump **dump)
{
    size_t count;
    struct dump *dumps = dumps_of(assembler, &count);
    if (count == MAX_DUMPS) {
        remove_dump(assembler, dumps);
        assembler->abandoned++;
    }
    if (assembler->max_bytes && total > assembler->max_bytes - assembler->bytes)
        return cuo_fail(CUOUT_ERR_LIMIT, "a tensor of %llu bytes does not fit in the memory that is allowed",
                        (unsigned long long)total);
    struct dump fresh = {origin->ring_id, origin->device, origin->rank, origin->launch, .total = total};
    fresh.elements = total <= PTRDIFF_MAX ? calloc(1, total) : NULL;
    if (!fresh.elements || !cuo_buffer_append(&assembler->dumps, &fresh, sizeof fresh)) {
        free(fresh.elements);
        return cuo_fail(CUOUT_ERR_MEMORY, "out of memory for a tensor of %llu bytes", (unsigned long long)total);
    }
    assembler->bytes += total;
    *dump = find_dump(assembler, origin);
    return CUOUT_OK;
}

static uint64_t hash_of(struct span piece, uint64_t offset)
{
    uint64_t hash = 0, words[2];
    size_t at = 0;
    for (; piece.size - at >= sizeof words; at += sizeof words) {
        memcpy(words, piece.bytes + at, sizeof words);
        hash += cuo_hash_of_chunk((offset + at) / sizeof words, words[0], words[1]);
    }
    memset(words, 0, sizeof words);
    memcpy(words, piece.bytes + at, piece.size - at);
    return at == piece.size ? hash : hash + cuo_hash_of_chunk((offset + at) / sizeof words, words[0], words[1]);
}

static int malformed(void)
{
    return cuo_fail(CUOUT_ERR_DAMAGED, "a dumped tensor's frame is malformed");
}

/* Copies a frame's one row, if its site has these types. */
static bool read_row(const struct message_group *group, const char *types, void *row, size_t size)
{
    if (strcmp(group->site->wire.types, types) != 0 || cuo_lane_count(group->lanes) != 1)
        return false;
    memcpy(row, cuo_first_row(group, 1).first_chunk, size);
    return true;
}

static bool read_string(const struct message_group *group, int index, struct span *string)
{
    struct row row = cuo_first_row(group, 1);
    return cuo_string_in(&row, group->site->columns[index], string) && string->bytes;
}

static int add_piece(struct assembler *assembler, const struct message_group *group)
{
    struct piece_row row;
    struct span piece;
    if (!read_row(group, CUO_PIECE_TYPES, &row, sizeof row) || !read_string(group, 0, &piece) ||
        row.offset >= row.total || row.offset % CUOUT_CHUNK_BYTES || piece.size > row.total - row.offset)
        return malformed();
    struct origin origin = cuo_origin_of(group);
    struct dump *dump = find_dump(assembler, &origin);
    if (dump && (dump->total != row.total || dump->received >= dump->total)) { /* the last replay lost its summary */
        remove_dump(assembler, dump);
        assembler->abandoned++;
        dump = NULL;
    }
    int status = dump ? CUOUT_OK : add_dump(assembler, &origin, row.total, &dump);
    if (status)
        return status;
    memcpy(dump->elements + row.offset, piece.bytes, piece.size);
    dump->received += piece.size;
    dump->hash += hash_of(piece, row.offset);
    return CUOUT_OK;
}

/* Returns false if the shape is negative or absurd. */
static bool count_elements(struct tensor *tensor)
{
    bool is_empty = false, overflows = false;
    tensor->count = 1;
    for (uint32_t i = 0; i < tensor->dimensions; i++) {
        if (tensor->shape[i] < 0)
            return false;
        is_empty |= !tensor->shape[i];
        overflows |= __builtin_mul_overflow(tensor->count, (uint64_t)tensor->shape[i], &tensor->count);
    }
    return is_empty || (!overflows && tensor->count <= INT64_MAX / tensor->dtype->bytes);
}

static int add_summary(struct assembler *assembler, const struct message_group *group)
{
    struct summary_row row;
    struct span name, dtype, shape;
    struct tensor *tensor = &assembler->tensor;
    if (!read_row(group, CUO_SUMMARY_TYPES, &row, sizeof row) || !read_string(group, 0, &name) ||
        !read_string(group, 1, &dtype) || !read_string(group, 2, &shape) || name.size > CUOUT_MAX_NAME ||
        shape.size > sizeof tensor->shape || shape.size % sizeof *tensor->shape)
        return malformed();
    snprintf(assembler->name, sizeof assembler->name, "%.*s", (int)name.size, name.bytes);
    *tensor = (struct tensor){cuo_origin_of(group),   assembler->name,
                              cuo_dtype_named(dtype), (uint32_t)(shape.size / sizeof *tensor->shape),
                              .hash = row.hash,       .nan_count = row.nan_count,
                              .least = row.least,     .most = row.most,
                              .mean = row.mean};
    memcpy(tensor->shape, shape.bytes, shape.size);
    struct dump *dump = find_dump(assembler, &tensor->origin);
    bool is_sound = tensor->dtype && count_elements(tensor);
    uint64_t bytes = is_sound ? tensor->count * tensor->dtype->bytes : 0;
    bool is_whole = !bytes || (dump && dump->total == bytes && dump->received == bytes && dump->hash == row.hash);
    tensor->state = !row.has_pieces ? TENSOR_SUMMARY_ONLY : is_whole ? TENSOR_WHOLE : TENSOR_INCOMPLETE;
    if (bytes && tensor->state == TENSOR_WHOLE) {
        tensor->elements = dump->elements;
        dump->elements = NULL;
    }
    if (dump)
        remove_dump(assembler, dump);
    if (!tensor->dtype)
        return cuo_fail(CUOUT_ERR_DAMAGED, "the tensor %s has a type that this cuout does not know", tensor->name);
    return is_sound ? CUOUT_OK : malformed();
}

int cuo_assemble(struct assembler *assembler, const struct event *event, struct tensor **tensor)
{
    free(assembler->tensor.elements);
    assembler->tensor.elements = NULL;
    *tensor = NULL;
    if (event->kind != EVENT_FRAME)
        return CUOUT_OK;
    if (cuo_is_tensor_piece(event->group.site))
        return add_piece(assembler, &event->group);
    if (!(event->group.site->wire.flags & CUOUT_DETAIL_SITE_TENSOR))
        return CUOUT_OK;
    int status = add_summary(assembler, &event->group);
    *tensor = status ? NULL : &assembler->tensor;
    return status;
}

size_t cuo_count_unfinished_dumps(const struct assembler *assembler)
{
    return assembler->dumps.size / sizeof(struct dump) + assembler->abandoned;
}

void cuo_assembler_free(struct assembler *assembler)
{
    size_t count;
    for (struct dump *dumps = dumps_of(assembler, &count); count--;)
        free(dumps[count].elements);
    cuo_buffer_free(&assembler->dumps);
    free(assembler->tensor.elements);
    *assembler = (struct assembler){.max_bytes = assembler->max_bytes};
}
