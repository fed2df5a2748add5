/* Converts between messages and frames as capture files store them, which docs/capture.md specifies. */
#ifndef CUO_DECODE_STORED_H
#define CUO_DECODE_STORED_H

#include "decode/group.h"

enum { CUO_STORED_HEADER_BYTES = 64 };

size_t cuo_stored_bytes(const struct message_group *group);

/* Writes the group's frame, which takes cuo_stored_bytes. `to` must be aligned to 16 bytes. */
void cuo_store_frame(const struct message_group *group, char *to);
/* Writes a frame's header alone. */
void cuo_store_header(const struct origin *origin, char *to);

/*
 * Reads a stored frame, or just its header if `has_rows` is false. The group points into `stored`, and lacks its time,
 * ring, device and rank. Returns false if the frame is too short for `site`.
 */
bool cuo_load_frame(struct span stored, const struct site *site, bool has_rows, struct message_group *group);

/* Fills a zeroed `*sender` with what a loaded frame of messages, from a file of version 2, says of its kernel. */
void cuo_load_sender(const struct message_group *group, struct kernel_clues *sender);

#endif
