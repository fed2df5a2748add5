/* Which of an image's cubins or PTX is grafted for each GPU, and with which relay. */
#include "grafts.h"

/* Returns the self-test's cubin for sm_80, with another architecture in its header. */
static struct span relabelled(unsigned architecture)
{
    static char bytes[1 << 16];
    struct span cubin = cuo_own_cubin(cuo_self_test_image, 80);
    memcpy(bytes, cubin.bytes, cubin.size);
    bytes[offsetof(Elf64_Ehdr, e_flags) + (bytes[EI_ABIVERSION] >= 8)] = (char)architecture;
    return (struct span){bytes, cubin.size};
}

CASE(a_cubin_gets_the_relay_of_exactly_its_architecture_or_none)
{
    const unsigned in_every_toolkit[] = {75, 80, 86, 87, 89, 90};
    for (size_t i = 0; i < COUNT(in_every_toolkit); i++)
        assert_non_null(cuo_own_cubin(cuo_relay_image, in_every_toolkit[i]).bytes);
    struct span rest = cuo_fatbin_entries(whole(cuo_relay_image));
    for (struct fatbin_entry entry; cuo_fatbin_next(&rest, &entry);) {
        struct elf relay, after;
        assert_int_equal(graft_for(hopper, relabelled(entry.header.architecture)), GRAFTED);
        assert_true(cuo_elf_read(&relay, cuo_fatbin_unpack(&entry, NULL)));
        assert_true(cuo_elf_read(&after, cuo_span_of(&last.copy)));
        struct span built = section_named(&relay, ".text.", CUO_RELAY_NAME)->bytes,
                    added = section_named(&after, ".text.", CUO_RELAY_NAME)->bytes;
        size_t changed = 0;
        assert_int_equal(added.size, built.size);
        for (size_t at = 0; at < built.size; at += 16)
            changed += memcmp(built.bytes + at, added.bytes + at, 16) != 0;
        assert_int_equal(changed, 1); /* the load of the kernel's number */
        cuo_elf_free(&relay);
        cuo_elf_free(&after);
    }
    assert_int_equal(graft_for(hopper, relabelled(85)), LEFT_TO_TAP);
    CONTAINS(last.why, "no code for its GPU");
}

CASE(a_tegra_gets_a_hook_of_its_own)
{
    struct elf elf;
    assert_true(cuo_elf_read(&elf, cuo_own_cubin(cuo_hook_image, 87)));
    assert_int_equal(cuo_elf_architecture(&elf), 87);
    cuo_elf_free(&elf);
}

/* Returns the self-test's cubin for sm_90, with one more section. */
static struct span with_section(const char *name, uint32_t type, uint64_t flags)
{
    static struct buffer changed;
    struct elf elf;
    changed.size = 0;
    assert_true(cuo_elf_read(&elf, cuo_own_cubin(cuo_self_test_image, 90)));
    cuo_elf_add_section(&elf, name, (Elf64_Shdr){.sh_type = type, .sh_flags = flags});
    assert_true(cuo_elf_write(&elf, &changed));
    cuo_elf_free(&elf);
    return cuo_span_of(&changed);
}

CASE(a_cubin_with_a_section_of_an_unknown_kind_is_left_alone)
{
    assert_int_equal(graft_for(hopper, with_section(".debug_ranges", SHT_PROGBITS, 0)), GRAFTED);
    assert_int_equal(graft_for(hopper, with_section(".nv.resolvedrela.text.k", SHT_LOPROC + 3, 0)), GRAFTED);
    assert_int_equal(graft_for(hopper, with_section(".nv.later", SHT_LOPROC + 0x1234, 0)), LEFT_TO_TAP);
    CONTAINS(last.why, "section of an unknown kind");
    assert_int_equal(graft_for(hopper, with_section(".nv.later", SHT_PROGBITS, 0)), LEFT_TO_TAP);
    assert_int_equal(graft_for(hopper, with_section(".text.later", SHT_PROGBITS, 1u << 30)), LEFT_TO_TAP);
    assert_int_equal(graft_for(hopper, with_section(".symtab", SHT_SYMTAB, 0)), LEFT_TO_TAP);
}

CASE(a_cubin_for_blackwell_is_left_alone)
{
    skip_if(!cuo_own_cubin(cuo_relay_image, 120).bytes, "the toolkit is older than sm_120");
    for (size_t mode = 0; mode < COUNT(modes); mode++) {
        assert_int_equal(graft_for((unsigned[]){120, 0}, subject("PLAIN", modes[mode])), LEFT_TO_TAP);
        CONTAINS(last.why, "second form of its code");
        assert_int_equal(numbered, 0);
    }
}

static char compiled[64];       /* the last word of each PTX that has been compiled */
static bool compiles_strangely; /* the compiler's cubin has a section of an unknown kind */

static const char *compile_and_record(struct span ptx, unsigned architecture, struct span options, struct buffer *cubin)
{
    struct span result =
        compiles_strangely ? with_section(".nv.later", SHT_PROGBITS, 0) : cuo_own_cubin(cuo_self_test_image, 90);
    (void)architecture, (void)options;
    snprintf(compiled + strlen(compiled), sizeof compiled - strlen(compiled), "%s", strrchr(ptx.bytes, ' ') + 1);
    return cuo_buffer_append(cubin, result.bytes, result.size) ? NULL : "no memory";
}

/* Appends an entry for a target such as sm_90a or compute_100f. After a cubin's, a ! gives it an unknown section. */
static void add_entry(struct buffer *fatbin, const char *target)
{
    char ptx[64], *suffix;
    snprintf(ptx, sizeof ptx, ".target vprintf %s", target);
    struct fatbin_entry entry = {
        .header = {*target == 's' ? CUO_ENTRY_CUBIN : CUO_ENTRY_PTX, .header_bytes = sizeof entry.header}};
    entry.header.architecture = (uint32_t)strtoul(strchr(target, '_') + 1, &suffix, 10);
    entry.header.flags = *suffix == 'a' ? 0x100011 : *suffix == 'f' ? 0x200011 : 0x11; /* as nvcc writes them */
    entry.whole.bytes = (const char *)&entry.header;
    assert_true(cuo_fatbin_add(fatbin, &entry,
                               *target != 's'        ? whole(ptx)
                               : strchr(target, '!') ? with_section(".nv.later", SHT_PROGBITS, 0)
                                                     : cuo_own_cubin(cuo_self_test_image, 90)));
}

/* Grafts a fatbin of `targets` for one device. Returns the targets that were grafted, or "tap", or "" for none. */
static const char *chosen_for(unsigned device, const char *targets)
{
    static char chosen[100];
    char words[200], *names[10], *rest;
    size_t count = 0;
    struct buffer fatbin = {0};
    struct fatbin_header header = {CUO_FATBIN_MAGIC, 1, sizeof header, 0};
    snprintf(words, sizeof words, "%s", targets);
    assert_true(cuo_buffer_append(&fatbin, &header, sizeof header));
    while ((names[count] = strtok_r(count ? NULL : words, " ", &rest)))
        add_entry(&fatbin, names[count++]);
    header.size = fatbin.size - sizeof header;
    memcpy(fatbin.bytes, &header, sizeof header); /* NOLINT(clang-analyzer-core.NonNullParamChecker): asserted */
    *chosen = *compiled = '\0';
    last.compile = compile_and_record;
    enum graft_result outcome = graft_for((unsigned[]){device, 0}, cuo_span_of(&fatbin));
    cuo_buffer_free(&fatbin);
    struct span entries = cuo_fatbin_entries(cuo_span_of(&last.copy));
    struct fatbin_entry entry;
    for (size_t i = 0; i < count && cuo_fatbin_next(&entries, &entry); i++)
        if (memmem(entry.whole.bytes, entry.whole.size, CUO_HOOK_POINTER_NAME, sizeof CUO_HOOK_POINTER_NAME))
            snprintf(chosen + strlen(chosen), sizeof chosen - strlen(chosen), "%s%s", *chosen ? " " : "", names[i]);
    return outcome == LEFT_TO_TAP ? "tap" : *compiled ? compiled : chosen;
}
#define CHOOSES(device, targets, wanted) assert_string_equal(chosen_for(device, targets), wanted)

CASE(the_cubin_is_the_one_that_the_driver_would_choose)
{
    CHOOSES(89, "sm_86 sm_80 sm_90 compute_89", "sm_86");
    CHOOSES(75, "sm_70! sm_75", "sm_75");
    CHOOSES(90, "sm_90 sm_90a", "sm_90 sm_90a");
    CHOOSES(103, "sm_100a", "");
    CHOOSES(103, "sm_100a compute_90", "compute_90");
    CHOOSES(103, "sm_100a sm_100f compute_103", "sm_100f");
    CHOOSES(100, "sm_103f sm_120", "");
    CHOOSES(110, "sm_100f sm_101", "sm_101");
}

CASE(a_tegra_shares_no_cubin_unless_there_is_nothing_else)
{
    CHOOSES(87, "sm_80 sm_87", "sm_87");
    CHOOSES(87, "sm_80 compute_80", "compute_80");
    CHOOSES(89, "sm_86 sm_87", "sm_86");
    CHOOSES(101, "sm_100 compute_100f compute_90", "compute_90");
    CHOOSES(87, "sm_80", "sm_80");
}

CASE(the_ptx_is_the_one_that_the_driver_would_choose)
{
    CHOOSES(100, "compute_90 compute_90a", "compute_90");
    CHOOSES(90, "compute_90a compute_90 compute_80", "compute_90a");
    CHOOSES(103, "compute_100f compute_100a compute_90", "compute_100f");
    CHOOSES(120, "compute_100f compute_80", "compute_80");
    CHOOSES(110, "compute_101f compute_90", "compute_101f");
    CHOOSES(120, "compute_90a compute_121", "");
}

CASE(a_cubin_with_an_unknown_part_gives_way_only_to_ptx_for_the_same_target)
{
    CHOOSES(103, "sm_100! compute_90 compute_100", "compute_100");
    CHOOSES(100, "sm_100a! compute_100a compute_100", "compute_100a");
    CHOOSES(100, "sm_100! sm_100a! compute_100", "tap");
    CHOOSES(100, "sm_100! compute_90", "tap");
    assert_string_equal(compiled, "");
    compiles_strangely = true;
    CHOOSES(100, "sm_100! compute_100", "tap");
    CONTAINS(last.why, "section of an unknown kind");
}
