/* The drop-in printf and cuPrintf, in a file of each release. */
#include "recompiled.h"

#include "check.h"

#include <cuout/compat/cuPrintf.cuh>

static struct recompiled files[2];
static int file_count;

void add_recompiled(struct recompiled file)
{
    CHECK(file_count < 2);
    files[file_count++] = file;
}

CASE(the_drop_in_is_counted_before_an_attach_and_prints_after_it)
{
    char wanted[40];
    cuout_output *out;
    CHECK(file_count > 0);
    OK(cuout_open_memory(&out, NULL)); /* asking for a handle would attach */
    for (int i = 0; i < file_count; i++)
        files[i].with_printf(i);
    OK(cudaDeviceSynchronize());
    OK(cuout_attach());
    SAME(cuout_sync(NULL), CUOUT_ERR_UNATTACHED);
    SAME(read_stats(NULL).unattached, 2 * file_count);
    OK(cuout_set_default(out));
    for (int i = 0; i < file_count; i++) {
        files[i].with_printf(i);
        snprintf(wanted, sizeof wanted, "printf %d 0.5\nshared %d\n", i, i);
        SAME_TEXT(take_text((struct memory){.out = out}), wanted);
    }
}

/* Returns what cudaPrintfDisplay writes, which is valid until the next call. */
static const char *displayed(void)
{
    static char text[256];
    FILE *file = tmpfile();
    CHECK(file);
    OK(cudaPrintfDisplay(file, true));
    rewind(file);
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    return text;
}

/* The linker takes cudaPrintfInit from the first file, and it must reach the kernels of both. */
CASE(cuprintf_has_one_session_and_one_restriction_for_all_files)
{
    char wanted[40];
    CHECK(file_count > 0);
    OK(cudaPrintfInit(0));
    for (int chooser = 0; chooser < file_count; chooser++) {
        for (int printer = 0; printer < file_count; printer++) {
            files[chooser].restrict_to(1 - printer, chooser);
            files[printer].with_cuprintf(printer);
            snprintf(wanted, sizeof wanted, "[%d, %d]: cuPrintf %d\n", chooser, 1 - printer, printer);
            SAME_TEXT(displayed(), wanted);
        }
    }
    cudaPrintfEnd();
}
