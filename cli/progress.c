/* Draws and erases the progress line. */
#include "progress.h"

#include "os/os.h"

#define PROGRESS_DELAY (500 * CUO_MS)
#define PROGRESS_PERIOD (100 * CUO_MS)

static _Atomic bool is_shown; /* diff reads in two threads, and either can clear the line */

void show_progress(uint64_t done, uint64_t total)
{
    static uint64_t due;
    uint64_t now = cuo_now();
    if (!due)
        due = cuo_file_is_terminal(cuo_stream_fd(stderr)) ? now + PROGRESS_DELAY : CUO_NEVER;
    if (now < due)
        return;
    due = now + PROGRESS_PERIOD;
    is_shown = true;
    fprintf(stderr, "\r\033[Kread %llu MiB", (unsigned long long)(done >> 20));
    if (total >= done && total)
        fprintf(stderr, " of %llu (%.0f%%)", (unsigned long long)(total >> 20), 100.0 * (double)done / (double)total);
}

void clear_progress(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}

bool progress_is_shown(void)
{
    return is_shown;
}
