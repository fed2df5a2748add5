/* Writes the command's diagnostics to stderr. */
#include "complain.h"

#include "progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    clear_progress();
    fputs("cuout: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

void run_out_of_memory(void)
{
    complain("out of memory");
    exit(EXIT_MISSING);
}

void refuse_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("cuout: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\nSee cuout --help.\n", stderr);
    va_end(arguments);
    exit(EXIT_USAGE);
}
