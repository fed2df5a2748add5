/* Writes the command's diagnostics to stderr. */
#include "complain.h"

#include "progress.h"
#include "util/escape.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int failure_status = EXIT_MISSING;

static void print_line(const char *format, va_list arguments)
{
    char text[8192], escaped[sizeof text]; /* room for the longest path and the words around it */
    vsnprintf(text, sizeof text, format, arguments);
    cuo_escape(escaped, sizeof escaped, text);
    clear_progress();
    fprintf(stderr, "cuout: %s\n", escaped);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void run_out_of_memory(void)
{
    complain("out of memory");
    exit(failure_status);
}

void refuse_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    fputs("See cuout --help.\n", stderr);
    va_end(arguments);
    exit(EXIT_USAGE);
}
