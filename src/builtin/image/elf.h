/* A cubin, read with its bounds checked, and written again with additions. */
#ifndef CUO_ELF_H
#define CUO_ELF_H

#include "util/buffer.h"

#include <elf.h>
#include <stdint.h>

struct section {
    Elf64_Shdr header;
    struct span bytes; /* in the image or, once it has been changed, in `own` */
    struct buffer own;
};

/* Borrows its image, and is released by cuo_elf_free, also after a failure. */
struct elf {
    struct span image;
    Elf64_Ehdr header;
    struct section *sections;
    uint32_t count, capacity;
    uint32_t symbols, names; /* the sections that hold those */
    bool failed;             /* a change found no memory or room; later ones do nothing */
};

static inline bool cuo_is_elf(struct span image)
{
    return image.size >= SELFMAG && !memcmp(image.bytes, ELFMAG, SELFMAG);
}

/* The size of an image that is known only by its start, and so must be trusted. */
size_t cuo_elf_extent(const char *start);

bool cuo_elf_read(struct elf *elf, struct span image);
void cuo_elf_free(struct elf *elf);

unsigned cuo_elf_architecture(const struct elf *elf); /* 90 for sm_90 */

/* Each gives "" or zero for what is not there. */
const char *cuo_elf_section_name(const struct elf *elf, uint32_t section);
uint32_t cuo_elf_find_section(const struct elf *elf, const char *name);
uint32_t cuo_elf_symbol_count(const struct elf *elf);
Elf64_Sym cuo_elf_symbol(const struct elf *elf, uint32_t symbol);
const char *cuo_elf_symbol_name(const struct elf *elf, uint32_t symbol);
uint32_t cuo_elf_find_symbol(const struct elf *elf, const char *name);

/* The relocations of a section of either kind; none for any other section. */
size_t cuo_elf_relocation_count(const struct elf *elf, uint32_t section);
Elf64_Rela cuo_elf_relocation(const struct elf *elf, uint32_t section, size_t index);

/* Overwrites bytes of a section from `offset` on, which is at most its size, and grows it as need be. */
void cuo_elf_put(struct elf *elf, uint32_t section, size_t offset, const void *bytes, size_t size);
void cuo_elf_append(struct elf *elf, uint32_t section, const void *bytes, size_t size);
uint32_t cuo_elf_add_section(struct elf *elf, const char *name, Elf64_Shdr header);
/* Sets the symbol with that index, or with the count adds one. */
void cuo_elf_set_symbol(struct elf *elf, uint32_t index, const char *name, Elf64_Sym symbol);

/* The image as it was, then the sections that have changed, then the tables. `to` starts empty. */
bool cuo_elf_write(const struct elf *elf, struct buffer *to);

#endif
