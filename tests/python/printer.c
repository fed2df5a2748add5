/* Prints from host code, for the Python tests. */
#include <cuout/builtin.h>
#include <cuout/detail/table.h>
#include <cuout/wire.h>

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

void print_values(int i, const char *text, const void *pointer)
{
    const short shorts[] = {-1, 2, 3};
    cuout_printf("%d %llu %g %s %p %d\n", i, ~0ull, 0.1, text, pointer, cuout_array(shorts, i));
}

void print_twice_on_a_line(int i)
{
    cuout_printf("a %d\n", i), cuout_printf("b %d\n", -i);
}

void print_at(const char *file, int line, const char *format, int value)
{
    cuout_fprintf_at((cuout_handle){0}, file, line, format, value);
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

/* Stands in for a file that nvcc compiled. With the stand-in driver, the device's memory is the host's. */
static cuout_binding binding;

static int find_binding(void **address)
{
    *address = &binding;
    return 0;
}

void note(int round)
{
    cuout_note("round %d", round);
}

static int succeed(void)
{
    return 0;
}

void load_unit(void)
{
    static const cuout_detail_unit unit = {CUOUT_WIRE_MAGIC, 0, find_binding, succeed, succeed};
    cuout_detail_register(&unit);
}

/* Counts the call as lost if the unit is not attached, as a kernel would. */
void print_from_unit(void)
{
    if (binding.control)
        cuout_printf("from the unit\n");
    else
        binding.unattached_calls++;
}

const size_t sizes[] = {sizeof(cuout_options), sizeof(cuout_stats), sizeof(cuout_builtin_info),
                        sizeof(cuout_capture_info), sizeof(cuout_detail_table_place)};
