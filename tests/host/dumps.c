/* Dumps on the host: their plans, their frames in each kind of output, and reading them back. */
#include "simulator.h"

#include "dump/planning.h"

static cuout_device_control *control;
static cuout_output *out;

enum { BYTES = 2 * CUO_PIECE_BYTES + 20, PIECES = 3, ALL_PIECES = 7, SUMMARY = 8, WHOLE = ALL_PIECES | SUMMARY };

static void put_frame(enum tensor_frame kind, uint64_t launch, const void *body, size_t size)
{
    cuout_header header = {.cells = 1 + (cuout_u32)(size + CUOUT_CELL_BYTES - 1) / CUOUT_CELL_BYTES,
                           .site = kind,
                           .lanes = 1,
                           .kind = CUOUT_FRAME_TENSOR,
                           .launch = launch,
                           .level = CUOUT_INFO};
    cuout_u64 position = ADD(control->head, header.cells);
    EVENTUALLY(position + header.cells <= LOAD(control->host_control->room_end));
    header.checksum = cuout_header_checksum((cuout_u32)position, &header);
    cuout_chunk *frame = control->data + position % control->cells * CUOUT_CELL_CHUNKS;
    memcpy(frame, &header, sizeof header);
    memcpy(frame + CUOUT_HEADER_CHUNKS, body, size);
    STORE(control->commits[position % control->cells], CUOUT_COMMITTED);
}

static unsigned char byte_of(size_t index, unsigned seed)
{
    return (unsigned char)(index * 7 + index / 256 + seed);
}

/* Sends the chosen frames of a dump of BYTES, as the kernel does, with its last piece first. */
static void send_as(const char *name, int dtype, uint64_t launch, unsigned seed, unsigned frames)
{
    static cuout_u64 words[BYTES / 8 + 2];
    struct dump_plan plan;
    long long shape[] = {2, dtype == CUOUT_BFLOAT16 ? BYTES / 4 : BYTES / 2};
    OK(cuo_plan_dump(&plan, &(struct extent){0}, name, &(cuout_tensor){words, dtype, 2, shape, NULL}));
    for (size_t i = 0; i < BYTES; i++)
        ((unsigned char *)words)[i] = byte_of(i, seed);
    for (size_t i = 0; i < cuout_chunks_for(BYTES); i++)
        plan.summary.hash += cuo_hash_of_chunk(i, words[2 * i], words[2 * i + 1]);
    for (size_t piece = PIECES; piece--;) {
        static struct {
            struct piece_row row;
            char gap[CUOUT_CELL_BYTES - sizeof(struct piece_row)], bytes[CUO_PIECE_BYTES];
        } body;
        size_t offset = piece * CUO_PIECE_BYTES, size = piece + 1 < PIECES ? CUO_PIECE_BYTES : BYTES - offset;
        body.row = (struct piece_row){{{1, 0, (cuout_u32)size, CUO_PIECE_START}}, offset, BYTES};
        memcpy(body.bytes, (char *)words + offset, size);
        if (frames >> piece & 1)
            put_frame(TENSOR_PIECE, launch, &body, CUOUT_CELL_BYTES + size);
    }
    plan.summary.has_pieces = frames != SUMMARY;
    plan.summary.most = 255;
    if (frames & SUMMARY)
        put_frame(TENSOR_SUMMARY, launch, (char *)&plan + offsetof(struct dump_plan, summary),
                  (size_t)plan.summary_chunks * CUOUT_CHUNK_BYTES);
}

static void send(const char *name, uint64_t launch, unsigned seed, unsigned frames)
{
    send_as(name, CUOUT_UINT8, launch, seed, frames);
}

static void print_to(const char *path)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.limit = 1;
    options.level = CUOUT_OFF;
    start(SMALL_RING, 0, 0);
    control = open_ring(false);
    OK(cuout_open_path(&out, path, &options));
    OK(cuout_set_default(out));
}

/* Returns each dump's name and seed, and "lost" for each loss. */
static const char *read_back(void)
{
    static char found[256];
    char *end = found;
    cuout_tensors *tensors;
    cuout_dumped *dumped;
    OK(cuout_close(out));
    OK(cuout_tensors_open(&tensors, "run.cuout"));
    for (int status; (status = cuout_tensors_next(tensors, &dumped)) != CUOUT_END; cuout_dumped_free(dumped)) {
        assert_true(!status || status == CUOUT_ERR_LOST);
        const unsigned char *bytes = status ? NULL : dumped->tensor.data;
        for (size_t i = 0; bytes && i < BYTES; i++)
            assert_int_equal(bytes[i], byte_of(i, *bytes));
        assert_true(status || (dumped->tensor.dimensions == 2 && dumped->tensor.shape[1] == BYTES / 2 &&
                               dumped->tensor.type == CUOUT_UINT8 && dumped->device == DEVICE &&
                               dumped->has_elements == (bytes != NULL)));
        end += snprintf(end, 30, bytes ? "%s %d, " : "%s, ", status ? "lost" : dumped->name, bytes ? *bytes : 0);
    }
    OK(cuout_tensors_close(tensors));
    return found;
}

CASE(text_gets_each_summary_and_no_element_whatever_its_filter)
{
    print_to("run.txt");
    send("a", 1, 0, WHOLE);
    send("b", 2, 0, SUMMARY);
    OK(cuout_close(out));
    PRINTS("cut -d, -f1-4 run.txt",
           "a: uint8[2, 8202], range 0 to 255, mean 0\nb: uint8[2, 8202], range 0 to 255, mean 0\n");
}

CASE(dumps_that_overlap_or_share_a_launch_come_back_whole)
{
    print_to("run.cuout");
    send("a", 1, 10, 1);
    send("b", 2, 20, 6);
    send("a", 1, 10, 6 | SUMMARY);
    send("a", 1, 11, WHOLE);
    send("b", 2, 20, 1 | SUMMARY);
    send("c", 3, 0, SUMMARY);
    assert_string_equal(read_back(), "a 10, a 11, b 20, c, ");
    PRINTS("cuout cat run.cuout | cut -c1", "a\na\nb\nc\n");
}

CASE(a_dump_with_a_missing_or_foreign_piece_is_reported_and_left_out)
{
    print_to("run.cuout");
    send("gap", 1, 1, 5 | SUMMARY);
    send("mixed", 2, 2, 1);
    send("mixed", 2, 3, 6 | SUMMARY);
    send("cut", 3, 4, ALL_PIECES);
    send("cut", 3, 5, WHOLE);
    assert_string_equal(read_back(), "lost, lost, cut 5, lost, ");
    const char *listed = fail_with("cuout tensors run.cuout -o arrays", 1, "has only the start of 1 dump");
    CONTAINS(listed, "0 NaN (some elements are missing)");
    PRINTS("ls arrays", "cut.0.npy\n");
}

CASE(the_command_writes_npy_files_under_safe_names)
{
    print_to("run.cuout");
    send("../a b\033", 1, 0, WHOLE);
    send("x", 2, 1, WHOLE);
    send("X", 3, 2, WHOLE);
    send_as("wide", CUOUT_BFLOAT16, 4, 0, WHOLE);
    OK(cuout_close(out));
    assert_null(strchr(succeed("cuout tensors run.cuout -o arrays"), '\033'));
    PRINTS("cd arrays; LC_ALL=C ls", "%2E.%2Fa%20b%1B.0.npy\nX.1.npy\nwide.0.npy\nx.0.npy\n");
    PRINTS("head -c 128 arrays/x.0.npy | tail -c +11 | tr -s ' '",
           "{'descr': '|u1', 'fortran_order': False, 'shape': (2,8202,)} \n");
    PRINTS("od -An -tx1 -N10 arrays/x.0.npy; od -An -tu1 -j128 -N3 arrays/x.0.npy | xargs",
           " 93 4e 55 4d 50 59 01 00 76 00\n1 8 15\n");
    PRINTS("od -An -tx4 -j128 -N8 arrays/wide.0.npy | xargs; tail -c +129 arrays/wide.0.npy | wc -c",
           "07000000 150e0000\n32808\n");
    fail_with("touch file; cuout tensors run.cuout -o file", 1, "cannot write file/");
}

/* Returns the axes of a plan, innermost first, and its extent from the data. */
static const char *axes_of(int dtype, int dimensions, const long long *shape, const long long *strides)
{
    static char text[256];
    static double data;
    struct dump_plan plan;
    struct extent extent;
    OK(cuo_plan_dump(&plan, &extent, "x", &(cuout_tensor){&data, dtype, dimensions, shape, strides}));
    char *end = text;
    for (cuout_u32 i = 0; i < plan.axis_count; i++)
        end += snprintf(end, 50, "%llu*%lld ", plan.axes[i].size, plan.axes[i].stride);
    snprintf(end, 80, "%llu bytes, %lld to %lld", plan.bytes, (long long)(extent.first - plan.data),
             (long long)(extent.last - plan.data));
    return text;
}

#define NUMBERS(...) ((const long long[]){__VA_ARGS__})

CASE(dimensions_that_lie_end_to_end_are_one_axis)
{
    assert_string_equal(axes_of(CUOUT_FLOAT32, 3, NUMBERS(2, 1, 3), NULL), "6*1 24 bytes, 0 to 23");
    assert_string_equal(axes_of(CUOUT_FLOAT32, 0, NULL, NULL), "1*1 4 bytes, 0 to 3");
    assert_string_equal(axes_of(CUOUT_INT16, 2, NUMBERS(2, 3), NUMBERS(1, 2)), "3*2 2*1 12 bytes, 0 to 11");
    assert_string_equal(axes_of(CUOUT_INT8, 3, NUMBERS(5, 2, 3), NUMBERS(0, -3, -1)), "6*-1 5*0 30 bytes, -5 to 0");
    assert_string_equal(axes_of(CUOUT_COMPLEX64, 1, NUMBERS(4), NUMBERS(2)), "2*1 4*4 32 bytes, 0 to 55");
    CONTAINS(axes_of(CUOUT_INT8, 3, NUMBERS(INT64_MAX, 0, INT64_MAX), NULL), " 0 bytes");
}

CASE(a_bad_description_is_refused_with_its_cause)
{
    static float data[2];
    char name[CUOUT_MAX_NAME + 2] = "";
    cuout_tensor good = {data, CUOUT_FLOAT32, 1, NUMBERS(2), NULL};
    memset(name, 'n', CUOUT_MAX_NAME + 1);
    FAILS(cuout_dump(NULL, name, &good, 0, NULL), CUOUT_ERR_INVALID, "has 256");
    FAILS(cuout_dump(NULL, NULL, &good, 0, NULL), CUOUT_ERR_INVALID, "name is NULL");
    FAILS(cuout_dump(NULL, "x", NULL, 0, NULL), CUOUT_ERR_INVALID, "tensor is NULL");
    FAILS(cuout_dump(NULL, "x", &good, 2, NULL), CUOUT_ERR_INVALID, "flags are 2");
    const struct {
        cuout_tensor tensor;
        const char *words;
    } cases[] = {{{data, 0, 0, NULL, NULL}, "is no cuout_dtype"},
                 {{data, CUOUT_INT8, 33, NULL, NULL}, "33 dimensions"},
                 {{data, CUOUT_INT8, 1, NULL, NULL}, "shape of x is NULL"},
                 {{data, CUOUT_INT8, 1, NUMBERS(-1), NULL}, "has the size -1"},
                 {{data, CUOUT_INT8, 2, NUMBERS(1LL << 40, 1LL << 40), NUMBERS(0, 0)}, "over 2^56 bytes"},
                 {{data, CUOUT_INT32, 1, NUMBERS(2), NUMBERS(INT64_MIN)}, "over 2^56 bytes"},
                 {{(char *)data + 1, CUOUT_FLOAT32, 0, NULL, NULL}, "not aligned for float32"},
                 {{NULL, CUOUT_FLOAT32, 0, NULL, NULL}, "which is NULL"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        FAILS(cuout_dump(NULL, "x", &cases[i].tensor, 0, NULL), CUOUT_ERR_INVALID, cases[i].words);
    FAILS(cuout_dump(NULL, "x", &good, 0, NULL), CUOUT_ERR_NO_GPU, "CUDA is not running");
}
