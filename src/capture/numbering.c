/* Fills in the headers and trailers of a capture file's blocks. */
#include "capture/numbering.h"

#include "capture/crc.h"
#include "os/job.h"
#include "os/os.h"

void cuo_block_end(struct buffer *text, size_t start, enum block_kind kind, int rank, uint64_t messages)
{
    struct block_header header = {
        .version = CUO_CAPTURE_VERSION, .kind = (uint16_t)kind, .process = cuo_process_id(), .rank = rank};
    struct block_trailer trailer = {.messages = messages};
    size_t size = text->size - start - sizeof header;
    memcpy(header.magic, CUO_CAPTURE_MAGIC, sizeof header.magic);
    header.size = (uint32_t)(size + sizeof trailer);
    header.body_crc = cuo_body_crc(text->bytes + start + sizeof header, size);
    memcpy(text->bytes + start, &header, sizeof header);
    cuo_buffer_append(text, &trailer, sizeof trailer);
}

void cuo_number_blocks(struct numbering *numbering, const struct buffer *text)
{
    struct block_header header;
    struct block_trailer trailer;
    if (!numbering->blocks)
        numbering->writer = cuo_random() ^ cuo_wall_time();
    for (size_t at = 0; at < text->size; at += sizeof header + header.size) {
        memcpy(&header, text->bytes + at, sizeof header);
        char *place = text->bytes + at + sizeof header + header.size - sizeof trailer;
        memcpy(&trailer, place, sizeof trailer);
        trailer = (struct block_trailer){numbering->writer, numbering->blocks++, numbering->messages, trailer.messages};
        numbering->messages += trailer.messages;
        memcpy(place, &trailer, sizeof trailer);
        header.body_crc = (uint32_t)crc32_z(header.body_crc, (const Bytef *)place, sizeof trailer);
        header.header_crc = cuo_header_crc(&header);
        memcpy(text->bytes + at, &header, sizeof header);
    }
}
