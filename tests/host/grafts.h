/* What the tests of grafting share. */
#ifndef GRAFTS_H
#define GRAFTS_H

#include "support.h"

#include "builtin/device/state.h"
#include "builtin/image/elf.h"
#include "builtin/image/embedded.h"
#include "builtin/image/fatbin.h"
#include "builtin/image/image.h"

static const unsigned hopper[] = {90, 0};
static struct grafting last;
static unsigned numbered; /* kernels, in the last graft */

static uint32_t number_of(const char *symbol)
{
    return (uint32_t)(strlen(symbol) << 8 | (unsigned char)*symbol);
}

static uint32_t number_kernel(const char *symbol)
{
    numbered++;
    return number_of(symbol);
}

static enum graft_result graft_for(const unsigned *architectures, struct span image)
{
    struct buffer exact = {malloc(image.size + !image.size), image.size, 0}; /* so that ASan sees a read past it */
    memcpy(exact.bytes, image.bytes, image.size);
    cuo_buffer_free(&last.copy);
    last = (struct grafting){architectures, last.compile, number_kernel, last.hides_printf, .why = NULL};
    numbered = 0;
    enum graft_result outcome = cuo_graft_image(&last, cuo_span_of(&exact));
    free(exact.bytes);
    assert_int_equal(outcome == GRAFTED, last.copy.size != 0);
    return outcome;
}

static struct span whole(const void *image)
{
    return (struct span){image, cuo_image_extent(image)};
}

/* Returns a fatbin that the build has made of image_subjects.cu, with one of its macros and in one mode. */
static struct span subject(const char *name, const char *mode)
{
    static char bytes[1 << 24];
    char path[4096];
    snprintf(path, sizeof path, SUBJECTS "/%s_%s.fatbin", name, mode);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return (struct span){bytes, size};
}

static const char *const modes[] = {"whole", "debug", "linked"};

static const struct section *section_named(const struct elf *elf, const char *prefix, const char *name)
{
    char whole_name[100];
    snprintf(whole_name, sizeof whole_name, "%s%s", prefix, name);
    return &elf->sections[cuo_elf_find_section(elf, whole_name)];
}

#endif
