/* Grafting, on the real code that the library holds for its self-test. */
#include "grafts.h"

#include "builtin/image/attributes.h"
#include "builtin/route/kernel_names.h"

#include <lz4.h>
#include <zstd.h>

static const unsigned built_for[] = {75, 80, 90};

static uint32_t number_for(const struct elf *elf, enum attribute_kind kind, const char *function)
{
    const struct section *info = &elf->sections[cuo_elf_find_section(elf, ".nv.info")];
    for (struct attribute_cursor cursor = {0}; cuo_next_attribute(info, &cursor);)
        if (cuo_is_pair(&cursor, kind) && !strcmp(cuo_elf_symbol_name(elf, cuo_word_at(info, cursor.body)), function))
            return cuo_word_at(info, cursor.body + 4);
    fail_msg("%s has no attribute %d", function, kind);
    return 0;
}

static void check_grafted(struct span original, struct span copy)
{
    struct elf before, after;
    assert_true(cuo_elf_read(&before, original));
    assert_true(cuo_elf_read(&after, copy));
    uint32_t relay = cuo_elf_find_symbol(&after, CUO_RELAY_NAME),
             code = cuo_elf_find_section(&before, ".text.cuout_self_test");
    assert_int_equal(relay, cuo_elf_find_symbol(&before, "vprintf"));
    assert_string_equal(cuo_elf_section_name(&after, cuo_elf_symbol(&after, relay).st_shndx), ".text." CUO_RELAY_NAME);
    assert_string_equal(
        cuo_elf_section_name(&after,
                             cuo_elf_symbol(&after, cuo_elf_find_symbol(&after, CUO_HOOK_POINTER_NAME)).st_shndx),
        ".nv.global");
    assert_int_equal(cuo_elf_find_symbol(&after, "vprintf"), cuo_elf_symbol_count(&before));
    assert_memory_equal(after.sections[code].bytes.bytes, before.sections[code].bytes.bytes,
                        before.sections[code].bytes.size);
    assert_int_equal(number_for(&after, CUO_STACK_SIZE, "cuout_self_test"),
                     number_for(&before, CUO_STACK_SIZE, "cuout_self_test") + CUO_RELAY_STACK + CUO_HOOK_STACK);
    cuo_elf_free(&before);
    cuo_elf_free(&after);
}

CASE(a_cubin_gets_the_relay_and_keeps_its_code)
{
    for (size_t i = 0; i < COUNT(built_for); i++) {
        struct span cubin = cuo_own_cubin(cuo_self_test_image, built_for[i]);
        assert_in_range(cuo_image_extent(cubin.bytes), cubin.size - 7, cubin.size);
        assert_int_equal(graft_for(hopper, cubin), GRAFTED);
        assert_int_equal(numbered, 1);
        assert_false(last.has_sites || last.launches_kernels || last.needs_stack);
        assert_int_equal(cuo_image_extent(last.copy.bytes), last.copy.size);
        check_grafted(cubin, cuo_span_of(&last.copy));
        assert_int_equal(graft_for(hopper, cuo_span_of(&last.copy)), NO_PRINTF);
    }
}

/* The hook has only what its caller gives it: 24 registers, the stack that grafting adds, and no constant bank. */
CASE(the_hook_and_the_relay_keep_to_their_budget)
{
    const struct {
        const void *image;
        const char *name;
        uint32_t stack;
    } parts[] = {{cuo_hook_image, "cuout_hook", CUO_HOOK_STACK}, {cuo_relay_image, CUO_RELAY_NAME, CUO_RELAY_STACK}};
    for (size_t i = 0; i < COUNT(parts); i++) {
        size_t cubins = 0;
        struct span rest = cuo_fatbin_entries(whole(parts[i].image));
        for (struct fatbin_entry entry; cuo_fatbin_next(&rest, &entry); cubins++) {
            struct elf elf;
            assert_true(cuo_elf_read(&elf, cuo_own_cubin(parts[i].image, entry.header.architecture)));
            assert_int_equal(cuo_elf_architecture(&elf), entry.header.architecture);
            assert_in_range(number_for(&elf, CUO_REGISTERS, parts[i].name), 1, CUO_HOOK_REGISTERS);
            assert_in_range(number_for(&elf, CUO_FRAME_SIZE, parts[i].name), 0, parts[i].stack);
            for (uint32_t section = 0; section < elf.count; section++) {
                const char *name = cuo_elf_section_name(&elf, section);
                assert_true(strncmp(name, ".nv.constant", 12) != 0 || name[12] == '0'); /* a kernel's parameters */
            }
            cuo_elf_free(&elf);
        }
        assert_true(cubins >= COUNT(built_for));
    }
}

CASE(only_the_cubins_that_could_run_are_grafted)
{
    assert_int_equal(graft_for((unsigned[]){89, 90, 0}, whole(cuo_self_test_image)), GRAFTED);
    assert_int_equal(cuo_image_extent(last.copy.bytes), last.copy.size);
    check_grafted(cuo_own_cubin(cuo_self_test_image, 80), cuo_own_cubin(last.copy.bytes, 80));
    check_grafted(cuo_own_cubin(cuo_self_test_image, 90), cuo_own_cubin(last.copy.bytes, 90));
    assert_int_equal(cuo_own_cubin(last.copy.bytes, 75).size, cuo_own_cubin(cuo_self_test_image, 75).size);
    assert_int_equal(graft_for((unsigned[]){60, 0}, whole(cuo_self_test_image)), NO_PRINTF);
    assert_int_equal(graft_for(hopper, whole(cuo_hook_image)), NO_PRINTF);
}

static struct span fatbin_of(struct fatbin_entry entry, struct span code)
{
    static char bytes[1 << 16];
    struct fatbin_header header = {CUO_FATBIN_MAGIC, 1, sizeof header, sizeof entry.header + code.size};
    entry.header.header_bytes = sizeof entry.header;
    entry.header.size = code.size;
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, &entry.header, sizeof entry.header);
    memcpy(bytes + sizeof header + sizeof entry.header, code.bytes, code.size);
    return whole(bytes);
}

CASE(compressed_cubins_are_unpacked_and_a_lie_about_the_size_is_refused)
{
    struct span cubin = cuo_own_cubin(cuo_self_test_image, 90);
    char packed[1 << 15];
    for (int zstd = 0; zstd < 2; zstd++) {
        size_t size = zstd ? ZSTD_compress(packed, sizeof packed, cubin.bytes, cubin.size, 1)
                           : (size_t)LZ4_compress_default(cubin.bytes, packed, (int)cubin.size, sizeof packed);
        struct fatbin_entry entry = {.header = {CUO_ENTRY_CUBIN, .packed_size = (uint32_t)size, .architecture = 90,
                                                .flags = zstd ? 0x8011 : 0x2011, .unpacked_size = cubin.size}};
        assert_int_equal(graft_for(hopper, fatbin_of(entry, (struct span){packed, size})), GRAFTED);
        check_grafted(cubin, cuo_own_cubin(last.copy.bytes, 90));
        for (uint64_t claimed = 100; claimed < 1ull << 40; claimed *= 100000) {
            entry.header.unpacked_size = claimed;
            assert_int_equal(graft_for(hopper, fatbin_of(entry, (struct span){packed, size})), LEFT_TO_TAP);
            CONTAINS(last.why, "cannot be unpacked");
        }
    }
}

static const char *compile(struct span ptx, unsigned architecture, struct span options, struct buffer *cubin)
{
    struct span self_test = cuo_own_cubin(cuo_self_test_image, architecture);
    (void)options;
    return strlen(ptx.bytes) + 1 == ptx.size && cuo_buffer_append(cubin, self_test.bytes, self_test.size) ? NULL
                                                                                                          : "no NUL";
}

CASE(ptx_is_compiled_only_where_it_prints_and_would_be_used)
{
    struct span printing = whole(".target sm_52 .extern .func vprintf");
    struct fatbin_entry entry = {.header = {CUO_ENTRY_PTX, .architecture = 52}};
    assert_int_equal(graft_for(hopper, whole(".target sm_52")), NO_PRINTF);
    assert_int_equal(graft_for(hopper, printing), LEFT_TO_TAP);
    last.compile = compile;
    assert_int_equal(graft_for((unsigned[]){80, 90, 0}, printing), LEFT_TO_TAP);
    CONTAINS(last.why, "several kinds");
    assert_int_equal(graft_for(hopper, fatbin_of(entry, printing)), GRAFTED);
    check_grafted(cuo_own_cubin(cuo_self_test_image, 90), cuo_span_of(&last.copy));
    entry.header.architecture = 100;
    assert_int_equal(graft_for(hopper, fatbin_of(entry, printing)), NO_PRINTF);
    entry.header.kind = 8;
    assert_int_equal(graft_for(hopper, fatbin_of(entry, printing)), LEFT_TO_TAP);
    assert_int_equal(graft_for(hopper, whole("int main() {}")), LEFT_TO_TAP);
}

static void is_left_alone_with(uint32_t type, int64_t addend)
{
    struct elf elf;
    struct buffer changed = {0};
    assert_true(cuo_elf_read(&elf, cuo_own_cubin(cuo_self_test_image, 90)));
    Elf64_Rela strange = {0, ELF64_R_INFO(cuo_elf_find_symbol(&elf, "vprintf"), type), addend};
    cuo_elf_append(&elf, cuo_elf_find_section(&elf, ".rela.nv.constant4"), &strange, sizeof strange);
    assert_true(cuo_elf_write(&elf, &changed));
    assert_int_equal(graft_for(hopper, cuo_span_of(&changed)), LEFT_TO_TAP);
    CONTAINS(last.why, "unknown relocation");
    cuo_buffer_free(&changed);
    cuo_elf_free(&elf);
}

CASE(an_unknown_relocation_is_left_alone)
{
    is_left_alone_with(0x77, 0);
    is_left_alone_with(2, 8); /* a known type, for an address that is not the function's start */
}

CASE(an_old_compilers_cubin_needs_no_list_of_calls)
{
    struct span cubin = cuo_own_cubin(cuo_self_test_image, 90);
    struct buffer old = {malloc(cubin.size), cubin.size, 0};
    memcpy(old.bytes, cubin.bytes, cubin.size);
    for (char *name; (name = memmem(old.bytes, old.size, ".nv.callgraph", sizeof ".nv.callgraph"));)
        name[1] = 'x';
    assert_int_equal(graft_for(hopper, cuo_span_of(&old)), GRAFTED);
    check_grafted(cubin, cuo_span_of(&last.copy));
    cuo_buffer_free(&old);
}

CASE(an_image_that_is_cut_anywhere_is_never_grafted)
{
    struct span images[] = {whole(cuo_own_cubin(cuo_self_test_image, 90).bytes), whole(cuo_self_test_image)};
    for (size_t i = 0; i < COUNT(images); i++)
        for (size_t size = 0; size < images[i].size; size++)
            assert_int_not_equal(graft_for(hopper, (struct span){images[i].bytes, size}), GRAFTED);
}

static const unsigned ends[] = {75, 90, 120}; /* the subjects' architectures, where nvcc knows them */

/* Returns a copy of a cubin, or a NULL span for one, in which the sections of its second form are blank. */
static struct span without_second_form(struct span cubin)
{
    static char bytes[1 << 22];
    struct elf elf;
    if (!cubin.bytes)
        return cubin;
    memcpy(bytes, cubin.bytes, cubin.size);
    assert_true(cuo_elf_read(&elf, cubin));
    for (uint32_t i = 0; i < elf.count; i++)
        if (strstr(cuo_elf_section_name(&elf, i), "merc."))
            memset(bytes + elf.header.e_shoff + i * sizeof(Elf64_Shdr), 0, sizeof(Elf64_Shdr));
    cuo_elf_free(&elf);
    return (struct span){bytes, cubin.size};
}

/* Runs the next statement with `cubin` as each cubin of a subject, less the parts that would leave it to the tap. */
#define FOR_EACH_CUBIN(cubin, name, mode)                                              \
    for (struct span cubin, all_ = subject(name, mode); all_.bytes; all_.bytes = NULL) \
        for (size_t end_ = 0; end_ < COUNT(ends); end_++)                              \
            if (((cubin) = without_second_form(cuo_own_cubin(all_.bytes, ends[end_]))).bytes || ends[end_] <= 90)

/* Returns the offset in bank 2 that the relay loads from. */
static size_t offset_of_numbers(const struct elf *elf)
{
    const struct section *relay = section_named(elf, ".text.", CUO_RELAY_NAME);
    size_t loads = 0, offset = 0;
    for (size_t at = 0; at < relay->bytes.size; at += 16) {
        if ((cuo_word_at(relay, at) & 0xfff) == 0xb82 && cuo_word_at(relay, at + 4) >> 22 == 2) {
            offset = cuo_word_at(relay, at + 4) >> 6 & 0xffff;
            loads++;
        }
    }
    assert_int_equal(loads, 1);
    return offset;
}

CASE(each_printing_kernel_gets_its_number_after_its_own_constants)
{
    const char *const kernels[] = {"with_constants", "bare"};
    size_t kept = 0;
    for (size_t mode = 0; mode < COUNT(modes); mode++) {
        FOR_EACH_CUBIN(cubin, "PLAIN", modes[mode])
        {
            struct elf before, after;
            assert_int_equal(graft_for(hopper, cubin), GRAFTED);
            assert_int_equal(numbered, COUNT(kernels));
            assert_false(last.has_sites || last.launches_kernels || last.needs_stack);
            assert_true(cuo_elf_read(&before, cubin));
            assert_true(cuo_elf_read(&after, cuo_span_of(&last.copy)));
            size_t offset = offset_of_numbers(&after);
            for (size_t i = 0; i < COUNT(kernels); i++) {
                const struct section *old = section_named(&before, ".nv.constant2.", kernels[i]),
                                     *bank = section_named(&after, ".nv.constant2.", kernels[i]);
                assert_in_range(old->bytes.size, 0, offset);
                assert_memory_equal(bank->bytes.bytes, old->bytes.bytes, old->bytes.size);
                assert_int_equal(bank->bytes.size, offset + 4);
                assert_int_equal(cuo_word_at(bank, offset), number_of(kernels[i]));
                assert_ptr_equal(&after.sections[bank->header.sh_info], section_named(&after, ".text.", kernels[i]));
                kept += old->bytes.size;
            }
            assert_int_equal(cuo_elf_find_section(&after, ".nv.constant2.silent"), 0);
            cuo_elf_free(&before);
            cuo_elf_free(&after);
        }
    }
    assert_int_not_equal(kept, 0);
}

/* Grafts the self-test's cubin, once its kernel has `constants` bytes in bank 2 and it has `sections` sections. */
static enum graft_result graft_enlarged(size_t constants, uint32_t sections)
{
    struct elf elf;
    struct buffer image = {0};
    struct span cubin = cuo_own_cubin(cuo_self_test_image, 90);
    assert_true(cuo_buffer_append(&image, cubin.bytes, cubin.size));
    for (bool is_done = false; !is_done;) {
        struct buffer next = {0};
        assert_true(cuo_elf_read(&elf, cuo_span_of(&image)));
        Elf64_Shdr bank = {.sh_type = SHT_PROGBITS, .sh_info = cuo_elf_find_section(&elf, ".text.cuout_self_test")};
        if (constants)
            cuo_elf_pad(&elf, cuo_elf_add_section(&elf, ".nv.constant2.cuout_self_test", bank), constants);
        while (elf.count < sections && elf.count < elf.capacity)
            cuo_elf_add_section(&elf, "", (Elf64_Shdr){0});
        is_done = elf.count >= sections;
        assert_true(cuo_elf_write(&elf, &next));
        cuo_elf_free(&elf);
        cuo_buffer_free(&image);
        image = next;
    }
    enum graft_result outcome = graft_for(hopper, cuo_span_of(&image));
    cuo_buffer_free(&image);
    return outcome;
}

CASE(a_cubin_with_no_room_for_a_number_is_left_alone)
{
    assert_int_equal(graft_enlarged(0x7ffc, 0), GRAFTED);
    assert_int_equal(graft_enlarged(0x7ffd, 0), LEFT_TO_TAP);
    CONTAINS(last.why, "too many constants");
    assert_int_equal(graft_enlarged(0, SHN_LORESERVE - 20), GRAFTED);
    assert_int_equal(graft_enlarged(0, SHN_LORESERVE - 3), LEFT_TO_TAP);
    CONTAINS(last.why, "too many kernels");
}

enum { TARGET_BYTES = 128 };

static int compare_lines(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Makes a sorted line for each relocation of loaded code or data. Returns how many point at gathered literals. */
static size_t list_targets(const struct elf *elf, uint32_t sections, struct buffer *list)
{
    uint32_t data = cuo_elf_find_section(elf, ".nv.global.init"), pool = cuo_elf_find_symbol(elf, CUO_LITERALS_NAME);
    size_t literals = 0;
    for (uint32_t section = 0; section < elf->count; section++) {
        uint32_t target = elf->sections[section].header.sh_info;
        for (size_t i = 0; i < cuo_elf_relocation_count(elf, section); i++) {
            Elf64_Rela relocation = cuo_elf_relocation(elf, section, i);
            uint32_t index = ELF64_R_SYM(relocation.r_info);
            Elf64_Sym symbol = cuo_elf_symbol(elf, index);
            if (target >= sections || !(elf->sections[target].header.sh_flags & SHF_ALLOC))
                continue;
            const char *text =
                symbol.st_shndx == data ? elf->sections[data].bytes.bytes + symbol.st_value + relocation.r_addend : "";
            char line[TARGET_BYTES] = "";
            snprintf(line, sizeof line, "%u %llx %x %u %.60s", target, (unsigned long long)relocation.r_offset,
                     (unsigned)ELF64_R_TYPE(relocation.r_info), symbol.st_shndx == data ? 0 : index, text);
            assert_true(cuo_buffer_append(list, line, sizeof line));
            if (pool && (index == pool) != !strncmp(text + strspn(text, "."), "literal", 7))
                fail_msg("for sm_%u, %s has \"%s\"", cuo_elf_architecture(elf), cuo_elf_symbol_name(elf, index), text);
            hook_literal literal;
            if (!pool || index != pool || relocation.r_addend % sizeof literal)
                continue;
            memcpy(&literal, text - sizeof literal, sizeof literal);
            assert_true(literal.key && !literal.zero && literal.length == strlen(text));
            literals++;
        }
    }
    if (list->bytes)
        qsort(list->bytes, list->size / TARGET_BYTES, TARGET_BYTES, compare_lines);
    return literals;
}

CASE(only_literals_are_gathered_and_every_address_keeps_its_text)
{
    for (size_t mode = 0; mode < COUNT(modes); mode++) {
        FOR_EACH_CUBIN(cubin, "LITERALS", modes[mode])
        {
            struct elf before, after;
            struct buffer old = {0}, now = {0};
            assert_int_equal(graft_for(hopper, cubin), GRAFTED);
            assert_true(cuo_elf_read(&before, cubin));
            assert_true(cuo_elf_read(&after, cuo_span_of(&last.copy)));
            list_targets(&before, before.count, &old);
            assert_true(list_targets(&after, before.count, &now) >= 3);
            assert_int_equal(now.size, old.size);
            assert_memory_equal(now.bytes, old.bytes, old.size);
            Elf64_Sym pool = cuo_elf_symbol(&after, cuo_elf_find_symbol(&after, CUO_LITERALS_NAME));
            assert_int_equal(cuo_word_at(&after.sections[pool.st_shndx], pool.st_value), pool.st_size);
            cuo_buffer_free(&old);
            cuo_buffer_free(&now);
            cuo_elf_free(&before);
            cuo_elf_free(&after);
        }
    }
}

CASE(tritons_formats_are_literals)
{
    FOR_EACH_CUBIN(cubin, "LIKE_TRITON", "whole")
    {
        struct elf elf;
        struct buffer list = {0};
        assert_int_equal(graft_for(hopper, cubin), GRAFTED);
        assert_true(cuo_elf_read(&elf, cuo_span_of(&last.copy)));
        assert_int_equal(list_targets(&elf, cuo_elf_find_section(&elf, ".text." CUO_RELAY_NAME), &list), 1);
        cuo_buffer_free(&list);
        cuo_elf_free(&elf);
    }
}

CASE(a_cubin_with_no_literals_gets_an_empty_list_of_them)
{
    FOR_EACH_CUBIN(cubin, "NO_LITERALS", "whole")
    {
        struct elf elf;
        assert_int_equal(graft_for(hopper, cubin), GRAFTED);
        assert_true(cuo_elf_read(&elf, cuo_span_of(&last.copy)));
        Elf64_Sym pool = cuo_elf_symbol(&elf, cuo_elf_find_symbol(&elf, CUO_LITERALS_NAME));
        assert_string_equal(cuo_elf_section_name(&elf, pool.st_shndx), ".nv.global");
        assert_int_equal(pool.st_size, sizeof(hook_literals));
        cuo_elf_free(&elf);
    }
}

CASE(recursion_and_alloca_are_found_in_every_mode)
{
    const char *const names[] = {"RECURSION", "ALLOCA", "ALLOCA_IN_FUNCTION"};
    for (size_t i = 0; i < COUNT(names) * COUNT(modes); i++) {
        FOR_EACH_CUBIN(cubin, names[i / COUNT(modes)], modes[i % COUNT(modes)])
        {
            assert_int_equal(graft_for(hopper, cubin), GRAFTED);
            assert_true(last.needs_stack);
        }
    }
}

CASE(launches_from_the_device_are_found)
{
    const char *const names[] = {"CHILD", "GRAPH"};
    for (size_t i = 0; i < COUNT(names); i++) {
        FOR_EACH_CUBIN(cubin, names[i], "linked")
        {
            assert_int_equal(graft_for(hopper, cubin), GRAFTED);
            assert_true(last.launches_kernels);
        }
    }
}

CASE(sites_are_found_whatever_becomes_of_the_image)
{
    last.compile = NULL;
    assert_int_equal(graft_for(hopper, subject("SITES", "packed")), NO_PRINTF);
    assert_true(last.has_sites);
    assert_int_equal(graft_for((unsigned[]){60, 0}, subject("SITES", "packed")), NO_PRINTF);
    assert_false(last.has_sites);
    assert_int_equal(graft_for(hopper, whole(".target sm_52 .global " CUOUT_DETAIL_BINDING_NAME)), NO_PRINTF);
    assert_true(last.has_sites);
    assert_int_equal(graft_for(hopper, whole(".target sm_52 vprintf " CUOUT_DETAIL_BINDING_NAME)), LEFT_TO_TAP);
    assert_true(last.has_sites);
}

CASE(the_self_test_can_hide_its_printf_from_the_driver)
{
    last.hides_printf = true;
    for (size_t i = 0; i < COUNT(built_for); i++) {
        struct elf elf;
        assert_int_equal(graft_for(hopper, cuo_own_cubin(cuo_self_test_image, built_for[i])), GRAFTED);
        assert_int_equal(numbered, 1);
        assert_true(cuo_elf_read(&elf, cuo_span_of(&last.copy)));
        assert_int_equal(cuo_elf_find_symbol(&elf, "vprintf"), 0);
        assert_true(number_for(&elf, CUO_STACK_SIZE, "cuout_self_test") >= CUO_RELAY_STACK + CUO_HOOK_STACK);
        for (uint32_t index = 0; index < elf.count; index++) {
            const struct section *section = &elf.sections[index];
            struct attribute_cursor cursor = {0};
            while (section->header.sh_type == CUO_SHT_INFO && cuo_next_attribute(section, &cursor))
                assert_int_not_equal(cursor.attribute.kind, CUO_EXTERNS);
            assert_true(section->header.sh_type != CUO_SHT_INFO || cursor.end == section->bytes.size);
            for (size_t j = 0; j < cuo_elf_relocation_count(&elf, index); j++)
                assert_true(ELF64_R_SYM(cuo_elf_relocation(&elf, index, j).r_info) < cuo_elf_symbol_count(&elf));
        }
        cuo_elf_free(&elf);
    }
    last.hides_printf = false;
}

CASE(a_kernel_is_known_by_its_name_with_or_without_its_trimmings)
{
    const char *names[][2] = {{"plain", "plain"},
                              {"_Z5alphai", "alpha"},
                              {"_Zbroken", "_Zbroken"},
                              {"_ZN4deep4betaIiLi3EEEvT_", "deep::beta<int, 3>"},
                              {"_ZN12_GLOBAL__N_11kEPFviE", "(anonymous namespace)::k"}};
    for (size_t i = 0; i < COUNT(names); i++) {
        char *name = cuo_demangle_kernel(names[i][0]);
        assert_string_equal(name, names[i][1]);
        free(name);
    }
    const char *matching[] = {"beta", "deep::beta", "beta<std::byte>", "*byte*", "b?t*", "deep::*"};
    const char *others[] = {"bet", "deep", "byte", "byte>", "Beta", "beta<int>"};
    for (size_t i = 0; i < COUNT(matching); i++) {
        assert_true(cuo_name_matches(matching[i], "deep::beta<std::byte>"));
        assert_false(cuo_name_matches(others[i], "deep::beta<std::byte>"));
    }
}
