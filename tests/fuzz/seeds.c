/* Writes the fuzzers' seeds, and checks that each gets as far as text: a seed that has rotted would test nothing. */
#include "decoder.h"

#include <cuout/detail/builtin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static uint8_t seed[16384];
static size_t size;

static void put(const void *bytes, size_t count)
{
    memcpy(seed + size, bytes, count);
    size += count;
}

static void save(const char *corpus, const char *made, const char *expected)
{
    static int number;
    char path[64];
    snprintf(path, sizeof path, "%s/seed%d", corpus, number++);
    if (strcmp(made, expected) != 0) {
        fprintf(stderr, "%s renders \"%s\", not \"%s\"\n", path, made, expected);
        exit(EXIT_FAILURE);
    }
    mkdir(corpus, 0777);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(seed, 1, size, file) != size || fclose(file)) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    size = 0;
}

/* Integers are 7, reals 1.5 and strings "text". */
static cuout_chunk sample(char type)
{
    static const struct {
        char type;
        cuout_chunk value;
    } samples[] = {{CUOUT_DETAIL_TYPE_E4M3, {{0x3c}}},        {CUOUT_DETAIL_TYPE_E5M2, {{0x3e}}},
                   {CUOUT_DETAIL_TYPE_F16, {{0x3e00}}},       {CUOUT_DETAIL_TYPE_BF16, {{0x3fc0}}},
                   {CUOUT_DETAIL_TYPE_F32, {{0x3fc00000}}},   {CUOUT_DETAIL_TYPE_F64, {{0, 0x3ff80000}}},
                   {CUOUT_DETAIL_TYPE_STRING, {{0x74786574}}}};
    cuout_chunk value = {{7}};
    if (type == CUOUT_DETAIL_TYPE_LONG_DOUBLE)
        memcpy(&value, &(long double){1.5L}, sizeof(long double));
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++)
        if (samples[i].type == type)
            value = samples[i].value;
    return value;
}

static void format_seed(const char *format, const char *types, const char *expected)
{
    put(format, strlen(format) + 1);
    for (; *types; types++) {
        cuout_chunk value = sample(*types);
        put(types, 1);
        put(&value, VALUE_BYTES);
    }
    save("corpus_format", decode_format(seed, size), expected);
}

/* Each lane gets the same row, of `strings` and samples. A definition takes its flags from header.level. */
static void put_frame(uint8_t control, cuout_header header, const char *types, const char *const *strings)
{
    cuout_chunk chunks[96] = {0};
    cuout_layout layout = cuout_lay_out(types);
    cuout_u32 count = (cuout_u32)__builtin_popcount(header.lanes), used = CUOUT_HEADER_CHUNKS + count * layout.chunks;
    for (cuout_u32 rank = 0; rank < count; rank++) {
        cuout_place place = cuout_first_place(layout.strings);
        const char *const *string = strings;
        for (const char *type = types; *type; type++) {
            cuout_chunk value = sample(*type);
            if (*type == CUOUT_DETAIL_TYPE_STRING) {
                cuout_u32 length = (cuout_u32)strlen(*string);
                value = (cuout_chunk){{1, 0, length, used}};
                memcpy(&chunks[used], *string++, length);
                used += (length + CUOUT_CHUNK_BYTES - 1) / CUOUT_CHUNK_BYTES;
            } else if (header.kind == CUOUT_FRAME_DEFINITION) {
                value = (cuout_chunk){{9, header.level}};
            }
            cuout_u32 offset = cuout_next_place(&place, *type);
            memcpy((char *)&chunks[CUOUT_HEADER_CHUNKS + offset / CUOUT_CHUNK_BYTES * count + rank] +
                       offset % CUOUT_CHUNK_BYTES,
                   &value, cuout_type_bytes(*type));
        }
    }
    header.cells = (used + CUOUT_CELL_CHUNKS - 1) / CUOUT_CELL_CHUNKS;
    memcpy(chunks, &header, sizeof header);
    for (size_t cell = 0; cell < header.cells; cell++) {
        put(&(uint8_t){cell ? 0 : CELL_CHECKSUM | control}, 1);
        put(&chunks[cell * CUOUT_CELL_CHUNKS], CUOUT_CELL_BYTES);
    }
}

#define STRINGS(...) ((const char *const[]){__VA_ARGS__})

/* A definition, then a message of two lanes behind an unfinished one, a frame of a later kind, and a refusal. */
static void frames_seed(uint32_t position, cuout_u32 flags, const char *format, const char *types,
                        const char *const *strings, const char *expected)
{
    cuout_header message = {.kind = CUOUT_FRAME_MESSAGE, .site = 1, .lanes = 5, .shape = 2 | 2 << 16};
    put(&position, sizeof position);
    put_frame(CUOUT_COMMITTED, (cuout_header){.kind = CUOUT_FRAME_DEFINITION, .site = 1, .lanes = 1, .level = flags},
              "sssssl", STRINGS(format, "k.cu", "f", "x", types));
    put_frame(CELL_READ, message, types, strings);
    put_frame(CUOUT_COMMITTED, message, types, strings);
    put_frame(CUOUT_COMMITTED, (cuout_header){.kind = 200, .site = 1, .lanes = 5}, types, strings);
    put_frame(CUOUT_COMMITTED | CELL_READ | CELL_LOOK_AHEAD,
              (cuout_header){.kind = CUOUT_FRAME_REFUSAL, .site = (cuout_u32)CUOUT_ERR_LIMIT, .lanes = 1}, "", strings);
    save("corpus_frames", decode_frames(seed, size), expected);
}

/* A built-in frame that carries its format, and then one that has only the format's id. */
static void builtin_seed(void)
{
    cuout_chunk chunks[2 * CUOUT_CELL_CHUNKS] = {[4] = {{7}}, [7] = {{1, 0, 3, 5}}};
    memcpy(&chunks[5], "%d;", 3);
    put(&(uint32_t){0}, sizeof(uint32_t));
    for (int i = 0; i < 2; i++) {
        cuout_header header = {.cells = 2, .kind = CUOUT_FRAME_BUILTIN, .lanes = 1};
        header.site = CUOUT_BUILTIN_NUMBERED | (i ? 0 : CUOUT_BUILTIN_HAS_FORMAT) | 9;
        memcpy(chunks, &header, sizeof header);
        put(&(uint8_t){CELL_CHECKSUM | CUOUT_COMMITTED}, 1);
        put(chunks, CUOUT_CELL_BYTES);
        put(&(uint8_t){0}, 1);
        put(&chunks[CUOUT_CELL_CHUNKS], CUOUT_CELL_BYTES);
    }
    save("corpus_frames", decode_frames(seed, size), "7;7;");
}

/* A definition, an unfinished frame, and a run of two small frames behind it. */
static void small_seed(void)
{
    struct {
        cuout_small_header header;
        cuout_chunk row;
    } frame = {{.site = 1, .call = CUOUT_CHUNK_BYTES << CUOUT_SMALL_SIZE_SHIFT}, {{7}}};
    put(&(uint32_t){1015}, sizeof(uint32_t));
    put_frame(CUOUT_COMMITTED, (cuout_header){.kind = CUOUT_FRAME_DEFINITION, .site = 1, .lanes = 1}, "sssssl",
              STRINGS("%d;", "k.cu", "f", "", "i"));
    for (int i = 0; i < 3; i++) {
        put(&(uint8_t){i ? CELL_SMALL : 0}, 1);
        put(&frame, sizeof frame);
    }
    save("corpus_frames", decode_frames(seed, size), "7;7;");
}

static void capture_seed(const char *path, const char *start)
{
    FILE *file = fopen(path, "rb");
    size = file ? fread(seed, 1, sizeof seed, file) : 0;
    if (file)
        fclose(file);
    const char *made = decode_capture(seed, size);
    save("corpus_capture", strncmp(made, start, strlen(start)) != 0 ? made : start, start);
}

int main(void)
{
    capture_seed(KEPT_CAPTURES "/v1.cuout", "from the host");
    capture_seed(KEPT_CAPTURES "/v2.cuout", "from the host 1.500000");
    capture_seed(KEPT_CAPTURES "/lossy/timeline.cuout", "load7;math;copy;wait;store;round 5");
    format_seed("%d %u %lld %llu %f %.2f%%", "iulmdf", "7 7 7 7 1.500000 1.50%");
    format_seed("%-+5hhd|%#06x|%#o|% .3zd|%lc|%p|%d|%X", "iuulipno", "+7   |0x0007|07| 007|\a|0x7|7|7");
    format_seed("%g %G %.1e %a %#.0F %010.3E %Lg", "xyhbfde", "1.5 1.5 1.5e+00 0x1.8p+0 2. 01.500E+00 1.5");
    format_seed("%s|%*.*s|%-6.2s|%*.*f", "siisslid", "text|   text|te    |1.5000000");
    format_seed("%d %.1f", "AF", "[7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] [0.0, 0.0, 0.0, 0.0]");
    format_seed("%s %n %y %5000d %d", "ipi",
                "[%s: given 7] [%n: not supported] [%y: unknown conversion] "
                "[%5000d: too wide] [%d: no argument]");

    frames_seed(0, 0, "%d %s %g;", "isd", STRINGS("text"), "7 text 1.5;7 text 1.5;");
    frames_seed(1022, 0, "%*d %g %Lg %u;", "ilheo", STRINGS(""), "      7 1.5 1.5 7;      7 1.5 1.5 7;");
    frames_seed(0xfffffffc, CUOUT_DETAIL_SITE_RUN_FORMAT, "", "sfs", STRINGS("%.1f%s;", "s"), "1.5s;1.5s;");
    frames_seed(60, CUOUT_DETAIL_SITE_LOCATED | CUOUT_DETAIL_SITE_RUN_FORMAT, "", "sisi", STRINGS("caller.c", "%x;"),
                "7;7;");
    frames_seed(0, CUOUT_DETAIL_SITE_FLAGS + 1, "%d;", "i", STRINGS(""), ""); /* these two need a newer cuout */
    frames_seed(0, 0, "%d;", "z", STRINGS(""), "");
    frames_seed(0, CUOUT_DETAIL_SITE_ASSERT, "%d", "i", STRINGS(""),
                "k.cu:9: f: block (0,0,0), thread (0,0,0): assertion `x` failed: 7\n"
                "k.cu:9: f: block (0,0,0), thread (0,1,0): assertion `x` failed: 7\n");
    builtin_seed();
    small_seed();
    return EXIT_SUCCESS;
}
