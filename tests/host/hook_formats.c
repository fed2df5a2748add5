/* The hook's table of formats: what it saves, and that it never gives a call another format's text or plan. */
#include "positional.h"
#include "simulator.h"

#include "builtin/device/state.h"
#include "decode/builtin.h"

#ifdef __linux__
#include <dlfcn.h>
#include <gnu/lib-names.h>
#endif

static hook_state state;
static cuout_u32 dirty;
static cuout_output *out;

static void begin(void)
{
    start(SMALL_RING, 0, 0);
    out = open_memory();
    state.target = (struct hook_target){open_ring(false), &dirty, .reads_exactly = true};
    OK(cuout_detail_get_id(out, CUOUT_USE_RULE, &state.target.output));
}

static struct {
    hook_literals heading;
    hook_literal literal;
    char text[2048];
} pool;

static struct {
    const char *format;
    const void *arguments;
    cuout_u32 kernel;
    int result;
} call;

static void make_call(unsigned block, unsigned lane)
{
    (void)block, (void)lane;
    STORE(call.result, lane_vprintf_from(&state, call.format, call.arguments, call.kernel, &pool.heading));
}

/* Returns the cells that the call takes in the ring. */
static uint64_t print_from(uint32_t lanes, const char *format, const void *arguments)
{
    uint64_t head = state.target.control->head;
    call.format = format;
    call.arguments = arguments;
    run((struct warp){.control = state.target.control, .lanes = lanes, .kernel = make_call});
    return state.target.control->head - head;
}

static uint64_t print(const char *format, const void *arguments)
{
    return print_from(1, format, arguments);
}

static void has_printed(const char *wanted)
{
    assert_string_equal(text_of(out), wanted);
    OK(cuout_memory_clear(out));
}

CASE(a_format_is_sent_once_to_each_ring)
{
    static char format[1001] = "%d", wanted[3000];
    begin();
    memset(format + 2, '.', sizeof format - 3);
    snprintf(wanted, sizeof wanted, "1%s2%s", format + 2, format + 2);
    for (int ring = 0; ring < 2; ring++) {
        assert_true(print(format, &(int){1}) > sizeof format / CUOUT_CELL_BYTES);
        assert_int_equal(print(format, &(int){2}), 2);
        has_printed(wanted);
        assert_int_equal(print_from(ALL_LANES, format, &(int){3}), 1 + LANES / CUOUT_CELL_CHUNKS);
        assert_int_equal(strlen(text_of(out)), LANES * (sizeof format - 2));
        OK(cuout_memory_clear(out));
        cuout_device_control *old = state.target.control;
        state.target.control = open_ring(false);
        retire_ring(old);
    }
}

static void print_every_kind_of_field(void)
{
    struct {
        int a;
        double b;
        int c;
        long long d;
        int e;
    } plain = {1, 2.5, 3, 1LL << 40, 'e'};
    struct {
        int width;
        const char *a;
        int b, most;
        const char *c, *d;
        int width_2, precision;
        double e;
    } mixed = {4, "ab", 7, 2, "cdef", "ghij", -6, 1, 0.25};
    struct { /* the row needs padding where the arguments have none, and the reverse */
        int a;
        const char *b;
        double c;
        int d;
        const char *e;
        int f;
        long long g;
    } padded = {1, "b", 2.5, 3, "e", 4, 1LL << 40};
    for (int round = 0; round < 2; round++) {
        print_from(6, "%d %s %.1f %d %s %d %lld;", &padded);
        has_printed("1 b 2.5 3 e 4 1099511627776;1 b 2.5 3 e 4 1099511627776;");
        print("%s %d;", NULL);
        has_printed("(null) 0;");
        print_from(6, "%d %.1f %u %lld %c;", &plain);
        assert_int_equal(call.result, 5);
        has_printed("1 2.5 3 1099511627776 e;1 2.5 3 1099511627776 e;");
        print_from(6, "%*s %d %.*s %.3s %*.*f;", &mixed);
        assert_int_equal(call.result, 9);
        has_printed("  ab 7 cd ghi 0.2   ;  ab 7 cd ghi 0.2   ;");
        print("%.5000s|", &mixed.a);
        print("%.5000d", &plain);
        print("%5000d", &plain);
        print("%*d", (int[]){5000, 1});
        print("%*d", (int[]){2, 1});
        print("|%d", &plain);
        print("|%d", NULL);
        has_printed("ab| 1|1|0");
        assert_int_equal(stats_of(out).refused, 3 * (round + 1));
    }
}

CASE(strings_of_every_length_and_number_arrive_whole)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    char wanted[400];
    begin();
    for (size_t length = 0; length < sizeof letters; length++) {
        char *own = memcpy(calloc(length + 1, 1), letters, length); /* so that ASan sees a read past it */
        const char *strings[] = {own, letters + length, own, "", own, letters + length};
        print("%s|%s|%.5s|%s|%s|%s;", strings);
        snprintf(wanted, sizeof wanted, "%s|%s|%.5s||%s|%s;", own, letters + length, own, own, letters + length);
        has_printed(wanted);
        print("%s|%s|%.5s|%s;", strings); /* few enough for a simple plan */
        snprintf(wanted, sizeof wanted, "%s|%s|%.5s|;", own, letters + length, own);
        has_printed(wanted);
        free(own);
    }
}

CASE(a_plan_reads_the_arguments_as_its_format_does)
{
    begin();
    print_every_kind_of_field();
    assert_int_not_equal(state.used_fields, 0);
}

CASE(a_format_with_no_room_for_its_plan_is_parsed)
{
    begin();
    state.used_fields = CUO_MAX_FIELDS - 1;
    print_every_kind_of_field();
    assert_int_equal(state.fields[CUO_MAX_FIELDS - 1], 0);
}

static void print_with_positions(void)
{
    char *unended = memcpy(malloc(4), "wxyz", 4); /* NOLINT(bugprone-not-null-terminated-result) */
    struct {
        int number;
        const char *text;
        double real;
        const char *unreadable;
    } mixed = {4, unended, 12, (const char *)16};
    for (int round = 0; round < 2; round++) {
        print_from(6, "%3$.1f %2$.1s %2$.3s %4$p %1$#b;", &mixed);
        assert_int_equal(call.result, 4);
        has_printed("12.0 w wxy 0x10 0b100;12.0 w wxy 0x10 0b100;");
        print("%2$.*1$s %2$.2s %3$*1$g;", &mixed);
        print("%2$d %1$d %2$b;", (int[]){1, 2});
        print("%b 50% busy %B;", (int[]){5, 6});
        print("%1$s %2$*3$d;", NULL);
        has_printed("wxyz wx   12;2 1 10;101 50% busy 110;(null) 0;");
        print("%1$d %s %4$s;", &mixed);
        has_printed("4 [%s: give all arguments a position, or none] [%4$s: the format leaves out 2$];");
        print("%d %4$s %.1s;", &mixed);
        has_printed("4 [%4$s: give all arguments a position, or none] w;");
        print("%1$d %1$s;", &mixed);
        has_printed("4 [%1$s: given 4];");
        print("%1$d %1$5000d", &mixed);
        print("%2$.5000d %1$d", (int[]){1, 2});
        print("%1$d %1$*2$d %1$d", (int[]){1, -5000});
        has_printed("");
        assert_int_equal(stats_of(out).refused, 3 * (round + 1));
    }
    free(unended);
}

CASE(positions_print_with_a_plan)
{
    begin();
    print_with_positions();
    assert_int_not_equal(state.used_fields, 0);
}

CASE(positions_print_with_no_room_for_a_plan)
{
    begin();
    state.used_fields = CUO_MAX_FIELDS - 1;
    print_with_positions();
}

#ifdef __linux__
static int below(int limit)
{
    static unsigned long long seed = 1;
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (int)(seed >> 33) % limit;
}

LINUX_CASE(random_positions_match_snprintf)
{
    /* Through a pointer, because the sanitizers' own reading of a format is narrower than glibc's. */
    int (*reference)(char *, size_t, const char *, ...);
    void *found = dlsym(dlopen(LIBC_SO, RTLD_NOW), "snprintf");
    memcpy(&reference, &found, sizeof reference);
    begin();
    for (int round = 0; round < 6000; round++) { /* more than the table of formats holds */
        char wanted[4000];
        const char *format = random_positional_format(below);
        positional_arguments a = {below(41) - 20,
                                  "a string of some length",
                                  below(9999) / 7.0,
                                  below(30) - 5,
                                  -below(1 << 30) * 99999LL,
                                  (unsigned)below(1 << 30),
                                  below(4) ? "short" : NULL};
        reference(wanted, sizeof wanted, format, POSITIONAL_ARGUMENTS(a));
        print(format, &a);
        has_printed(wanted);
    }
}
#endif

CASE(a_format_that_changes_at_one_address_is_followed_at_every_alignment)
{
    static _Alignas(8) char buffer[48];
    begin();
    state.target.reads_exactly = false;
    for (size_t start = 0; start < 8; start++) {
        for (size_t length = 0; length < 20; length++) {
            for (size_t changed = 0; changed <= length; changed++) {
                memset(buffer, 0x01 + 0x7f * (int)(changed % 2), sizeof buffer);
                memset(buffer + start, 'a', length);
                buffer[start + changed] = 'b';
                buffer[start + length] = 0;
                print(buffer + start, NULL);
                has_printed(buffer + start);
            }
        }
    }
    strcpy(buffer, "what follows the NUL is no part");
    buffer[12] = 0;
    print(buffer, NULL);
    buffer[13] = '!';
    assert_int_equal(print(buffer, NULL), 1);
}

CASE(a_literal_is_read_only_once_and_its_middle_is_another_format)
{
    begin();
    strcpy(pool.text, "0123456789abcdef%d;");
    pool.heading = (hook_literals){sizeof pool, ~0ull};
    pool.literal = (hook_literal){0x123456789, (cuout_u32)strlen(pool.text), 0};
    print(pool.text, &(int){1});
    print(pool.text + 16, &(int){2});
    print(pool.text + 15, &(int){3});
    has_printed("0123456789abcdef1;2;f3;");
    strcpy(pool.text, "%s is not read");
    print(pool.text, &(int){4});
    has_printed("0123456789abcdef4;");
    pool.literal = (hook_literal){0x987654321, (cuout_u32)strlen(pool.text), 0}; /* as in a module loaded later */
    print(pool.text, &(const char *){"it"});
    has_printed("it is not read");
}

CASE(a_warp_that_stalls_with_a_new_format_holds_up_no_other)
{
    begin();
    call.format = "%d;";
    call.arguments = &(int){7};
    struct warp stalled = {.control = state.target.control, .lanes = 1, .kernel = make_call, .fate = STALLS};
    launch(&stalled);
    while (!LOAD(stalled.stalled))
        sleep_ms(1);
    for (int i = 0; i < 2; i++)
        run((struct warp){.control = state.target.control, .lanes = 1, .kernel = make_call});
    has_printed("7;7;");
    STORE(stalled.fate, RUNS);
    join(&stalled);
    has_printed("7;");
}

CASE(an_id_that_was_never_defined_is_damage)
{
    begin();
    for (size_t i = 0; i < CUO_MAX_FORMATS; i++)
        state.formats[i].ring_id = state.target.control->ring_id;
    print("lost", NULL);
    FAILS(cuout_flush(), CUOUT_ERR_DAMAGED, "overwritten");
}

/* Returns the kernel's number in the frame that a call sends. */
static uint32_t number_sent_with(const char *format)
{
    const cuout_chunk *chunks = state.target.control->data + state.target.control->head * CUOUT_CELL_CHUNKS;
    cuout_header h;
    print(format, &(int){0});
    memcpy(&h, chunks, sizeof h);
    return cuo_builtin_kernel_number(&(struct frame){chunks, 0, h.time, h.cells, h.kind, h.output, h.site, h.lanes,
                                                     h.level, 1, false, false, h.time});
}

CASE(frames_and_refusals_have_their_kernels_number)
{
    begin();
    const char *const formats[] = {"%d", "%d", "%5000d"};
    for (size_t i = 0; i < COUNT(formats); i++) {
        call.kernel = 0xfedcba98 + (cuout_u32)i;
        assert_int_equal(number_sent_with(formats[i]), call.kernel);
    }
    struct frame old = {.cells = 2, .kind = CUOUT_FRAME_BUILTIN, .site = 2, .lanes = 1, .level = CUOUT_HEADER_CHUNKS};
    assert_int_equal(cuo_builtin_kernel_number(&old), 0);
}

CASE(one_id_has_a_site_in_each_kernel_and_follows_a_new_text)
{
    struct builtin_cache cache = {0};
    const char *const kernels[] = {"first", "second"};
    cuout_chunk chunks[2 * CUOUT_CELL_CHUNKS] = {[7] = {{1, 0, 1, 4}}};
    struct frame frame = {chunks, .cells = 2, .kind = CUOUT_FRAME_BUILTIN, .lanes = 1};
    for (unsigned i = 0; i < 8; i++) {
        char text[] = {(char)('a' + i / 4), 0};
        chunks[4].word[0] = i % 4 ? 0 : (cuout_u32)*text;
        frame.site = CUOUT_BUILTIN_NUMBERED | (i % 4 ? 0 : CUOUT_BUILTIN_HAS_FORMAT) | 5;
        const struct site *site = cuo_builtin_site(&cache, &frame, kernels[i % 2]);
        assert_non_null(site);
        assert_string_equal(site->function, kernels[i % 2]);
        assert_string_equal(site->wire.format, text);
    }
    cuo_builtin_cache_free(&cache);
}
