/* Prints from host code, for the Python tests. */
#include <cuout/builtin.h>

void say(int level, const char *text)
{
    cuout_log(level, "%s", text);
}

void piece(const char *text)
{
    cuout_printf("%s", text);
}

void flood(int count)
{
    for (int i = 0; i < count; i++)
        cuout_printf("%d\n", i);
    cuout_flush();
}

/* Writes to `out`, or with NULL to the default output. */
void write_pairs(cuout_output *out, int count)
{
    cuout_handle handle = {0};
    if (out)
        cuout_get_handle(out, &handle);
    for (int i = 0; i < count; i++) {
        struct {
            int index;
            float half;
        } pair = {i, (float)i / 2};
        cuout_write(handle, &pair, sizeof pair);
    }
}

const size_t sizes[] = {sizeof(cuout_options), sizeof(cuout_stats), sizeof(cuout_builtin_info), sizeof(cuout_message),
                        sizeof(cuout_capture_info)};
