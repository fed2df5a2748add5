/* Follows the block numbers of each writer in a capture file. */
#include "capture/sequence.h"

#include "os/job.h"
#include "util/error.h"

enum { MAX_NAMED_WRITERS = 16 }; /* a killed job can have thousands of ranks */

static const struct hash_shape shape = {sizeof(struct writer), sizeof(struct writer_key)};

/* A writer's blocks from `first` up to, but not including, `end`. */
struct gap {
    struct writer_key key;
    uint64_t first, end;
};

/* Halves a full table. Forgets writers that have ended before any that have not, and the oldest first. */
static int forget_writers(struct sequence *sequence, const char *name, uint64_t offset)
{
    struct hash_table kept = {0};
    size_t ended = sequence->writers.count - sequence->open_count, half = CUO_MAX_WRITERS / 2;
    size_t open_to_forget = ended < half ? half - ended : 0, to_forget[] = {open_to_forget, half - open_to_forget};
    const struct writer *writer;
    for (size_t i = 0; (writer = cuo_hash_at(&sequence->writers, shape, i)); i++) {
        if (to_forget[writer->has_ended]) {
            to_forget[writer->has_ended]--;
            continue;
        }
        struct writer *copy = cuo_hash_add(&kept, shape, writer);
        if (!copy) {
            cuo_hash_free(&kept);
            return cuo_out_of_memory();
        }
        *copy = *writer;
    }
    cuo_hash_free(&sequence->writers);
    sequence->writers = kept;
    sequence->open_count -= open_to_forget;
    return open_to_forget ? cuo_fail(CUOUT_ERR_DAMAGED,
                                     "%.700s has over %zu writers that have not closed it at offset %llu, which is too "
                                     "many to check; put %%r or %%p in the path for a file for each",
                                     name, half, (unsigned long long)offset)
                          : CUOUT_OK;
}

static void remember_gap(struct sequence *sequence, struct gap gap)
{
    if (gap.first < gap.end &&
        (sequence->gaps.size == CUO_MAX_GAPS * sizeof gap || !cuo_buffer_append(&sequence->gaps, &gap, sizeof gap)))
        sequence->has_forgotten_gaps = true;
}

/* Takes a block out of the gap that it lies in. Returns false if it lies in none. */
static bool fill_gap(struct sequence *sequence, struct writer_key key, uint64_t number)
{
    struct gap *gaps = (void *)sequence->gaps.bytes;
    for (size_t i = 0, count = sequence->gaps.size / sizeof *gaps; i < count; i++) {
        struct gap gap = gaps[i];
        if (memcmp(&gap.key, &key, sizeof key) != 0 || number < gap.first || number >= gap.end)
            continue;
        gaps[i] = gaps[count - 1];
        sequence->gaps.size -= sizeof gap;
        remember_gap(sequence, (struct gap){key, gap.first, number});
        remember_gap(sequence, (struct gap){key, number + 1, gap.end});
        return true;
    }
    return false;
}

/* For a block that comes before its turn. */
static int report_gap(struct sequence *sequence, const char *name, const struct numbered_block *block,
                      const struct writer *writer)
{
    const struct block_trailer *trailer = &block->trailer;
    unsigned long long blocks = trailer->number - writer->next_number,
                       messages = trailer->earlier_messages - writer->next_message;
    remember_gap(sequence, (struct gap){writer->key, writer->next_number, trailer->number});
    sequence->gap_count++;
    sequence->missing_messages += messages;
    return cuo_fail(CUOUT_ERR_DAMAGED,
                    "%.700s is missing %s%llu block%s of process %u, with %llu message%s, at offset %llu", name,
                    writer->next_number ? "" : "the beginning: ", blocks, blocks == 1 ? "" : "s",
                    block->header->process, messages, messages == 1 ? "" : "s", (unsigned long long)block->offset);
}

/* For a block whose turn has passed. Sets `*is_repeat` if the file has certainly had it before. */
static int report_stray(struct sequence *sequence, const char *name, const struct numbered_block *block,
                        struct writer *writer, bool *is_repeat)
{
    const struct block_trailer *trailer = &block->trailer;
    bool is_late = fill_gap(sequence, writer->key, trailer->number);
    *is_repeat = !is_late && !sequence->has_forgotten_gaps;
    bool continues =
        writer->next_stray && writer->next_stray == trailer->number && writer->stray_is_repeat == *is_repeat;
    writer->next_stray = trailer->number + 1;
    writer->stray_is_repeat = *is_repeat;
    if (is_late && trailer->messages <= sequence->missing_messages)
        sequence->missing_messages -= trailer->messages;
    if (continues)
        return CUOUT_OK;
    return cuo_fail(CUOUT_ERR_DAMAGED, "%.700s has blocks of process %u %s at offset %llu; %s", name,
                    block->header->process,
                    is_late      ? "out of order"
                    : *is_repeat ? "repeated"
                                 : "repeated or out of order",
                    (unsigned long long)block->offset,
                    is_late      ? "they were missing earlier, and are read here"
                    : *is_repeat ? "they are read only once"
                                 : "they are read here");
}

int cuo_sequence_check(struct sequence *sequence, const char *name, const struct numbered_block *block,
                       struct writer **found)
{
    const struct block_trailer *trailer = &block->trailer;
    struct writer_key key = {trailer->writer, block->header->process};
    struct writer *writer = cuo_hash_find(&sequence->writers, shape, &key);
    int status = CUOUT_OK;
    *found = NULL;
    if (!writer) {
        if (sequence->writers.count == CUO_MAX_WRITERS)
            status = forget_writers(sequence, name, block->offset);
        if (status == CUOUT_ERR_MEMORY || !(writer = cuo_hash_add(&sequence->writers, shape, &key)))
            return cuo_out_of_memory();
        sequence->open_count++;
    }
    if (trailer->number < writer->next_number) {
        bool is_repeat;
        status = report_stray(sequence, name, block, writer, &is_repeat);
        *found = is_repeat ? NULL : writer;
        return status;
    }
    if (trailer->number > writer->next_number)
        status = report_gap(sequence, name, block, writer);
    bool ends = block->header->kind == BLOCK_END;
    sequence->open_count = sequence->open_count + writer->has_ended - ends;
    sequence->next_to_report = sequence->reported = 0;
    writer->has_ended = ends;
    writer->next_number = trailer->number + 1;
    writer->next_message = trailer->earlier_messages + trailer->messages;
    writer->next_stray = 0;
    writer->end_offset = block->offset + sizeof *block->header + block->header->size;
    *found = writer;
    return status;
}

int cuo_sequence_end(struct sequence *sequence, const char *name, uint64_t cut_offset)
{
    size_t others = 0;
    for (const struct writer *writer; (writer = cuo_hash_at(&sequence->writers, shape, sequence->next_to_report));) {
        sequence->next_to_report++;
        if (writer->has_ended || writer->end_offset == cut_offset)
            continue;
        if (sequence->reported++ < MAX_NAMED_WRITERS)
            return cuo_fail(CUOUT_ERR_DAMAGED,
                            "%.700s is missing the end of process %u, whose blocks stop at offset %llu: the job is "
                            "still running or was killed, or the file is cut short",
                            name, (unsigned)writer->key.process, (unsigned long long)writer->end_offset);
        others++;
    }
    return others ? cuo_fail(CUOUT_ERR_DAMAGED, "%.700s is missing the end of %zu more writer%s", name, others,
                             others == 1 ? "" : "s")
                  : CUOUT_OK;
}

static bool is_running(const struct writer *writer)
{
    unsigned process = (unsigned)writer->key.process;
    uint64_t start = writer->process_start ? cuo_process_start(process) : 0;
    return cuo_process_exists(process) && (!start || start == writer->process_start);
}

bool cuo_sequence_may_grow(const struct sequence *sequence, uint32_t host_crc)
{
    const struct writer *writer;
    for (size_t i = 0; (writer = cuo_hash_at(&sequence->writers, shape, i)); i++)
        if (!writer->has_ended && (writer->host_crc != host_crc || is_running(writer)))
            return true;
    return false;
}

void cuo_sequence_free(struct sequence *sequence)
{
    cuo_hash_free(&sequence->writers);
    cuo_buffer_free(&sequence->gaps);
}
