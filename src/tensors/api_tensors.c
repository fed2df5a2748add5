/* The public calls that read a capture file's tensors. */
#include "os/os.h"
#include "tensors/assembler.h"
#include "util/error.h"

#include <cuout/detail/table.h>

struct cuout_tensors {
    struct capture capture;
    struct assembler assembler;
    bool has_reported_unfinished, has_builtin_text;
    char path[];
};

/* What cuout_tensors_next hands out. */
struct owned_tensor {
    cuout_dumped dumped;
    long long shape[CUOUT_MAX_DIMENSIONS];
    char name[CUOUT_MAX_NAME + 1];
};

int cuout_tensors_open(cuout_tensors **tensors, const char *path)
{
    if (!tensors || !path)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s is NULL", tensors ? "path" : "place for the reader");
    cuout_tensors *fresh = *tensors = calloc(1, sizeof *fresh + strlen(path) + 1);
    if (!fresh)
        return cuo_out_of_memory();
    fresh->capture.wants_tensors = true;
    fresh->capture.blocks.name = memcpy(fresh->path, path, strlen(path) + 1);
    int error = cuo_file_open(path, &fresh->capture.blocks.fd);
    if (!error)
        return CUOUT_OK;
    free(fresh);
    *tensors = NULL;
    return cuo_fail(CUOUT_ERR_IO, "cannot open %.700s: %s", path, cuo_strerror(error));
}

int cuout_detail_tensors_open_fed(cuout_tensors **tensors)
{
    static const char name[] = "the capture";
    cuout_tensors *fresh = *tensors = calloc(1, sizeof *fresh + sizeof name);
    if (!fresh)
        return cuo_out_of_memory();
    fresh->capture.wants_tensors = true;
    fresh->capture.blocks = (struct blocks){-1, memcpy(fresh->path, name, sizeof name), .is_fed = true};
    return CUOUT_OK;
}

int cuout_detail_tensors_feed(cuout_tensors *tensors, const char *bytes, size_t size)
{
    return cuo_blocks_feed(&tensors->capture.blocks, (struct span){bytes, size});
}

int cuout_detail_tensors_saw_printf(cuout_tensors *tensors)
{
    return tensors->has_builtin_text;
}

static bool is_builtin_text(const struct event *event)
{
    return event->kind == EVENT_FRAME && !*event->group.site->wire.file &&
           !(event->group.site->wire.flags & (CUOUT_DETAIL_SITE_TENSOR | CUOUT_DETAIL_SITE_TENSOR_PIECE));
}

static int hand_out(struct tensor *tensor, cuout_dumped **dumped)
{
    struct owned_tensor *owned = malloc(sizeof *owned);
    if (!owned)
        return cuo_out_of_memory();
    memcpy(owned->shape, tensor->shape, sizeof owned->shape);
    memcpy(owned->name, tensor->name, strlen(tensor->name) + 1);
    owned->dumped =
        (cuout_dumped){.struct_size = sizeof owned->dumped,
                       .name = owned->name,
                       .tensor = {tensor->elements, tensor->dtype->number, (int)tensor->dimensions, owned->shape, NULL},
                       .has_elements = tensor->state == TENSOR_WHOLE,
                       .device = tensor->origin.device,
                       .rank = tensor->origin.rank,
                       .time_ns = tensor->origin.time,
                       .least = tensor->least,
                       .most = tensor->most,
                       .mean = tensor->mean,
                       .nan_count = tensor->nan_count,
                       .hash = tensor->hash};
    tensor->elements = NULL;
    *dumped = &owned->dumped;
    return CUOUT_OK;
}

static int report_end(cuout_tensors *tensors)
{
    unsigned long long unfinished = cuo_count_unfinished_dumps(&tensors->assembler),
                       dropped = tensors->capture.info.dropped;
    if ((!unfinished && !dropped) || tensors->has_reported_unfinished)
        return cuo_fail(CUOUT_END, "%.700s has no more tensors", tensors->path);
    tensors->has_reported_unfinished = true;
    if (unfinished)
        return cuo_fail(CUOUT_ERR_LOST, "%.700s has only the start of %llu dump%s", tensors->path, unfinished,
                        unfinished == 1 ? "" : "s");
    return cuo_fail(CUOUT_ERR_LOST, "the job that wrote %.700s dropped %llu messages, so whole dumps can be missing",
                    tensors->path, dropped);
}

int cuout_tensors_next(cuout_tensors *tensors, cuout_dumped **dumped)
{
    if (!tensors || !dumped)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s is NULL", tensors ? "place for the tensor" : "reader");
    *dumped = NULL;
    struct tensor *tensor = NULL;
    for (struct event event; !tensor;) {
        int status = cuo_capture_next(&tensors->capture, &event);
        if (status || (status = cuo_assemble(&tensors->assembler, &event, &tensor)))
            return status == CUOUT_END ? report_end(tensors) : status;
        tensors->has_builtin_text |= is_builtin_text(&event);
    }
    if (tensor->state == TENSOR_INCOMPLETE)
        return cuo_fail(CUOUT_ERR_LOST, "%.700s lacks some elements of a dump of %s, which is left out", tensors->path,
                        tensor->name);
    return hand_out(tensor, dumped);
}

int cuout_dumped_free(cuout_dumped *dumped)
{
    if (dumped)
        free((void *)dumped->tensor.data);
    free(dumped);
    return CUOUT_OK;
}

int cuout_tensors_close(cuout_tensors *tensors)
{
    if (!tensors)
        return cuo_fail(CUOUT_ERR_INVALID, "the reader is NULL");
    if (!tensors->capture.blocks.is_fed)
        cuo_file_close(tensors->capture.blocks.fd);
    cuo_capture_free(&tensors->capture);
    cuo_assembler_free(&tensors->assembler);
    free(tensors);
    return CUOUT_OK;
}
