/* A fatbin's entries. The layout is not documented: it is what nvcc 12 and 13 write (measured). */
#ifndef CUO_FATBIN_H
#define CUO_FATBIN_H

#include "builtin/image/image.h"

#define CUO_FATBIN_MAGIC 0xba55ed50u

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t size; /* of its entries */
};

enum { CUO_ENTRY_PTX = 1, CUO_ENTRY_CUBIN = 2 };

struct fatbin_entry {
    struct {
        uint16_t kind, version;
        uint32_t header_bytes;
        uint64_t size;
        uint32_t packed_size;
        uint32_t options; /* where in the header two words lie: the offset and size of PTX's compiler options */
        uint32_t code_version, architecture, name, name_size;
        uint64_t flags, spare, unpacked_size;
    } header;
    struct span whole;
};

static inline bool cuo_is_fatbin(struct span image)
{
    return image.size >= sizeof(uint32_t) && !memcmp(image.bytes, &(uint32_t){CUO_FATBIN_MAGIC}, sizeof(uint32_t));
}

/* The entries' bytes; NULL where the header is malformed. */
struct span cuo_fatbin_entries(struct span fatbin);
/* Takes the next entry off `rest`. False at the end, where `rest` is empty, and at a malformed one. */
bool cuo_fatbin_next(struct span *rest, struct fatbin_entry *entry);

/* The entry's code, in the fatbin or in `room`, which it overwrites. NULL where it cannot be unpacked. */
struct span cuo_fatbin_unpack(const struct fatbin_entry *entry, struct buffer *scratch);
struct span cuo_fatbin_options(const struct fatbin_entry *entry);

/* Appends the entry with other code in it, unpacked. */
bool cuo_fatbin_add(struct buffer *to, const struct fatbin_entry *entry, struct span code);

/* The cubin that runs on a device, from one of cuout's own fatbins; or NULL. */
struct span cuo_own_cubin(const void *fatbin, unsigned architecture);

#endif
