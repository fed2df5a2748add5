/* cuout tensors: a line for each dump, and a .npy file for each that has its elements. */
#include "tensors.h"

#include "complain.h"
#include "npy.h"
#include "os/os.h"
#include "show.h"
#include "system.h"
#include "table.h"
#include "util/error.h"

#include <ctype.h>
#include <errno.h>

enum { MAX_NAMES = 1 << 20, STEM_BYTES = 200 };

/* How many files a stem has had. Stems that differ only in case count together, since some file systems ignore it. */
struct stem {
    struct key key;
    uint64_t files;
};

/* Writes a name as a part of a file's name that is safe on any system, and in a shell. */
static void make_stem(char stem[STEM_BYTES], const char *name)
{
    size_t size = 0;
    for (const char *at = name; *at && size + sizeof "%ff" < STEM_BYTES; at++) {
        unsigned char c = (unsigned char)*at;
        bool is_plain = isalnum(c) || c == '_' || (size && (c == '.' || c == '-'));
        size += (size_t)snprintf(stem + size, STEM_BYTES - size, is_plain ? "%c" : "%%%02X", c);
    }
    stem[size] = 0;
}

/* Returns false if the file cannot be written. */
static bool save(const char *directory, const struct tensor *tensor)
{
    static struct table stems = {.row_bytes = sizeof(struct stem), .max_rows = MAX_NAMES};
    char stem[STEM_BYTES + 32], path[CUO_PATH_BYTES + sizeof stem + 32];
    make_stem(stem, tensor->name);
    if (tensor->origin.rank >= 0)
        snprintf(stem + strlen(stem), sizeof stem - strlen(stem), ".rank%d", tensor->origin.rank);
    struct key key = {.words = {cuout_caller_hash_seed(0)}};
    for (const char *at = stem; *at; at++)
        key.words[0] = cuout_caller_hash_add(key.words[0], (char)tolower((unsigned char)*at));
    struct stem *row = find_row(&stems, key);
    if (!row) {
        complain("cannot write the tensors of over %d names", MAX_NAMES);
        return false;
    }
    snprintf(path, sizeof path, "%s/%s.%llu.npy", directory, stem, (unsigned long long)row->files++);
    int error = write_npy(path, tensor);
    if (error) {
        complain("cannot write %s: %s", path, cuo_strerror(error));
        return false;
    }
    show("  ");
    show_name(path);
    return true;
}

static void describe(const struct tensor *tensor)
{
    show_name(tensor->name);
    show(": %s[", tensor->dtype->name);
    for (uint32_t i = 0; i < tensor->dimensions; i++)
        show(i ? ", %lld" : "%lld", (long long)tensor->shape[i]);
    show("], range %g to %g, mean %g, %llu NaN", tensor->least, tensor->most, tensor->mean,
         (unsigned long long)tensor->nan_count);
    if (tensor->state != TENSOR_WHOLE)
        show(tensor->state == TENSOR_INCOMPLETE ? " (some elements are missing)" : " (summary only)");
}

/* Returns false if anything is missing or wrong. Adds the file's dumps to `*count`. */
static bool read_tensors(const struct request *request, struct capture *capture, uint64_t *count)
{
    struct assembler assembler = {0};
    bool is_whole = true;
    for (int status = 0; !status || status == CUOUT_ERR_DAMAGED || status == CUOUT_ERR_VERSION;) {
        struct event event;
        struct tensor *tensor = NULL;
        if (!(status = cuo_capture_next(capture, &event)))
            status = cuo_assemble(&assembler, &event, &tensor);
        if (status && status != CUOUT_END)
            complain("%s", cuo_error_text());
        is_whole &= (!status || status == CUOUT_END) && (!tensor || tensor->state != TENSOR_INCOMPLETE);
        if (!tensor || (request->has_rank && tensor->origin.rank != request->rank))
            continue;
        if (request->output && !*count && !make_directory(request->output)) {
            complain("cannot make the directory %s: %s", request->output, strerror(errno));
            exit(EXIT_MISSING);
        }
        ++*count;
        describe(tensor);
        bool has_failed = request->output && tensor->state == TENSOR_WHOLE && !save(request->output, tensor);
        show("\n");
        if (has_failed)
            exit(finish_output(EXIT_MISSING));
    }
    unsigned long long unfinished = cuo_count_unfinished_dumps(&assembler), dropped = capture->info.dropped;
    if (unfinished || dropped)
        complain("%s has only the start of %llu dumps, and its job dropped %llu messages, so dumps can be missing",
                 capture->blocks.name, unfinished, dropped);
    cuo_assembler_free(&assembler);
    return is_whole && !unfinished && !dropped;
}

int run_tensors(const struct request *request)
{
    bool is_whole = true;
    uint64_t count = 0;
    for (size_t i = 0; i < request->file_count; i++) {
        const char *path = request->files[i];
        bool is_stdin = !strcmp(path, "-");
        struct capture capture = {.blocks.name = is_stdin ? "the standard input" : path, .wants_tensors = true};
        capture.blocks.fd = cuo_stream_fd(stdin);
        int error = is_stdin ? 0 : cuo_file_open(path, &capture.blocks.fd);
        if (error)
            complain("cannot open %s: %s", path, cuo_strerror(error));
        is_whole &= !error && read_tensors(request, &capture, &count);
        if (!error && !is_stdin)
            cuo_file_close(capture.blocks.fd);
        cuo_capture_free(&capture);
    }
    if (is_whole && !count)
        complain("there are no dumped tensors; call cuout_dump or cuout.dump while the output is a capture file");
    return is_whole ? EXIT_SUCCESS : EXIT_MISSING;
}
