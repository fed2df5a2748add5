/* The axes that the kernel walks, and the strings of the summary. */
#include "dump/planning.h"

#include "decode/dtypes.h"
#include "util/error.h"

/* No address space is larger, and sums of up to CUO_MAX_AXES such sizes cannot overflow. */
#define MAX_BYTES (INT64_C(1) << 56)

_Static_assert(CUO_MAX_AXES == CUOUT_MAX_DIMENSIONS + 1, "a complex tensor has one axis more");
_Static_assert(CUO_SUMMARY_TEXT_BYTES >=
                   CUOUT_MAX_NAME + 1 + CUOUT_CHUNK_BYTES + CUOUT_MAX_DIMENSIONS * sizeof(int64_t),
               "the longest name, type and shape fit");
_Static_assert(offsetof(struct dump_plan, text) == offsetof(struct dump_plan, summary) + sizeof(struct summary_row),
               "the kernel copies both as one body");

static int check(const char *name, const cuout_tensor *tensor)
{
    if (!name || !tensor)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s is NULL", name ? "tensor" : "tensor's name");
    if (!*name || strnlen(name, CUOUT_MAX_NAME + 1) > CUOUT_MAX_NAME)
        return cuo_fail(CUOUT_ERR_INVALID, "a tensor's name has from 1 to 255 bytes, and \"%.100s\" has %zu", name,
                        strlen(name));
    if (!cuo_dtype_numbered(tensor->type))
        return cuo_fail(CUOUT_ERR_INVALID, "the dtype of %s is %d, which is no cuout_dtype", name, tensor->type);
    if (tensor->dimensions < 0 || tensor->dimensions > CUOUT_MAX_DIMENSIONS)
        return cuo_fail(CUOUT_ERR_INVALID, "%s has %d dimensions; a tensor has from 0 to 32", name, tensor->dimensions);
    if (tensor->dimensions && !tensor->shape)
        return cuo_fail(CUOUT_ERR_INVALID, "the shape of %s is NULL", name);
    for (int i = 0; i < tensor->dimensions; i++)
        if (tensor->shape[i] < 0)
            return cuo_fail(CUOUT_ERR_INVALID, "dimension %d of %s has the size %lld", i, name, tensor->shape[i]);
    return CUOUT_OK;
}

static void add_axis(struct dump_plan *plan, uint64_t size, long long stride)
{
    uint32_t last = plan->axis_count - 1;
    if (plan->axes[last].size == 1) {
        plan->axes[last].size = size;
        plan->axes[last].stride = stride;
    } else if (stride == plan->axes[last].stride * (long long)plan->axes[last].size) {
        plan->axes[last].size *= size;
    } else {
        plan->axes[plan->axis_count].size = size;
        plan->axes[plan->axis_count++].stride = stride;
    }
}

static bool is_within_limit(long long a, long long b, long long *product)
{
    return !__builtin_mul_overflow(a, b, product) && *product<MAX_BYTES && * product> - MAX_BYTES;
}

/* Returns false if the tensor is too large to be real. */
static bool plan_axes(struct dump_plan *plan, struct extent *extent, const cuout_tensor *tensor,
                      const struct dtype *dtype)
{
    long long bytes = dtype->bytes;
    plan->axis_count = 1;
    plan->axes[0].size = dtype->parts;
    plan->axes[0].stride = 1;
    *extent = (struct extent){plan->data, plan->data + dtype->bytes - 1};
    for (int i = 0; i < tensor->dimensions; i++)
        if (!tensor->shape[i])
            return true;
    for (int i = tensor->dimensions; i--;) {
        long long size = tensor->shape[i], step = bytes, reach;
        if (size == 1)
            continue;
        if ((tensor->strides && !is_within_limit(tensor->strides[i], dtype->bytes, &step)) ||
            !is_within_limit(step, size - 1, &reach) || !is_within_limit(bytes, size, &bytes))
            return false;
        *(reach < 0 ? &extent->first : &extent->last) += (uint64_t)reach;
        add_axis(plan, (uint64_t)size, step / (long long)plan->part_bytes);
    }
    plan->bytes = (uint64_t)bytes;
    return true;
}

/* Appends a string or an array to the summary's frame, and returns the chunk that stands for it in the row. */
static cuout_chunk add_string(struct dump_plan *plan, const void *bytes, size_t size)
{
    cuout_chunk string = {{1, 0, (cuout_u32)size, CUOUT_HEADER_CHUNKS + plan->summary_chunks}};
    if (size)
        memcpy(plan->text + plan->summary_chunks * CUOUT_CHUNK_BYTES - sizeof plan->summary, bytes, size);
    plan->summary_chunks += cuout_chunks_for((cuout_u32)size);
    return string;
}

int cuo_plan_dump(struct dump_plan *plan, struct extent *extent, const char *name, const cuout_tensor *tensor)
{
    int status = check(name, tensor);
    if (status)
        return status;
    const struct dtype *dtype = cuo_dtype_numbered(tensor->type);
    *plan = (struct dump_plan){.data = (uintptr_t)tensor->data,
                               .part_bytes = dtype->bytes / dtype->parts,
                               .part_type = (cuout_u32)dtype->array_type,
                               .summary_chunks = sizeof plan->summary / CUOUT_CHUNK_BYTES};
    if (!plan_axes(plan, extent, tensor, dtype))
        return cuo_fail(CUOUT_ERR_INVALID, "the shape or strides of %s cover over 2^56 bytes", name);
    if (plan->bytes && (!plan->data || plan->data % plan->part_bytes))
        return cuo_fail(CUOUT_ERR_INVALID, "the data of %s is at %p, which is NULL or not aligned for %s", name,
                        tensor->data, dtype->name);
    plan->summary.name = add_string(plan, name, strlen(name));
    plan->summary.dtype = add_string(plan, dtype->name, strlen(dtype->name));
    plan->summary.shape = add_string(plan, tensor->shape, (size_t)tensor->dimensions * sizeof *tensor->shape);
    return CUOUT_OK;
}
