/* A .npy file is a magic, a length, a Python literal that pads the header to 64 bytes, and then the elements. */
#include "npy.h"

#include "os/os.h"
#include "render/field.h"

enum { ALIGNMENT = 64, PREFIX_BYTES = 10, WIDENED_AT_ONCE = 1 << 14 };

static int write_all(int fd, const void *bytes, size_t size)
{
    int error = 0;
    for (size_t done = 0, written = 0; !error && done < size; done += written)
        error = cuo_file_write_some(fd, (const char *)bytes + done, size - done, &written);
    return error;
}

static int write_header(int fd, const struct tensor *tensor)
{
    char header[2 * ALIGNMENT + CUOUT_MAX_DIMENSIONS * sizeof "9223372036854775807, "] = "\223NUMPY\1";
    char *at = header + PREFIX_BYTES, *end = header + sizeof header;
    at += snprintf(at, (size_t)(end - at), "{'descr': '%s', 'fortran_order': False, 'shape': (",
                   tensor->dtype->npy ? tensor->dtype->npy : "<f4");
    for (uint32_t i = 0; i < tensor->dimensions; i++)
        at += snprintf(at, (size_t)(end - at), "%lld,", (long long)tensor->shape[i]);
    at += snprintf(at, (size_t)(end - at), ")}");
    while ((at + 1 - header) % ALIGNMENT)
        *at++ = ' ';
    *at++ = '\n';
    uint16_t length = (uint16_t)(at - header - PREFIX_BYTES);
    memcpy(header + PREFIX_BYTES - sizeof length, &length, sizeof length);
    return write_all(fd, header, (size_t)(at - header));
}

static int write_widened(int fd, const struct tensor *tensor)
{
    static float values[WIDENED_AT_ONCE];
    struct span elements = {tensor->elements, tensor->count * tensor->dtype->bytes};
    char array = tensor->dtype->array_type, type = cuo_element_type(array);
    int error = 0;
    for (size_t first = 0, count; !error && first < tensor->count; first += count) {
        count = tensor->count - first < WIDENED_AT_ONCE ? tensor->count - first : WIDENED_AT_ONCE;
        for (size_t i = 0; i < count; i++) {
            cuout_chunk element = cuo_load_element(array, elements, first + i);
            values[i] = (float)cuo_load_double(type, &element);
        }
        error = write_all(fd, values, count * sizeof *values);
    }
    return error;
}

int write_npy(const char *path, const struct tensor *tensor)
{
    int fd, error = cuo_file_create(path, false, &fd);
    if (error)
        return error;
    if (!(error = write_header(fd, tensor)))
        error = tensor->dtype->npy ? write_all(fd, tensor->elements, tensor->count * tensor->dtype->bytes)
                                   : write_widened(fd, tensor);
    int closing = cuo_file_close(fd);
    return error ? error : closing;
}
