/* The calling thread's last error. */
#include "util/error.h"

#include "util/escape.h"

#include <stdarg.h>
#include <stdio.h>

#define PREFIX "cuout: "

static _Thread_local char last_error[sizeof PREFIX - 1 + CUO_ERROR_BYTES];

void cuo_set_error(const char *format, ...)
{
    char text[CUO_ERROR_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(last_error, PREFIX, sizeof PREFIX);
    cuo_escape(last_error + sizeof PREFIX - 1, CUO_ERROR_BYTES, text);
}

const char *cuout_last_error(void)
{
    return last_error;
}

const char *cuo_error_text(void)
{
    return last_error + sizeof PREFIX - 1;
}

void cuo_error_keep_first(struct saved_error *saved, int status)
{
    if (saved->status || !status)
        return;
    saved->status = status;
    snprintf(saved->text, sizeof saved->text, "%s", cuo_error_text());
}

int cuo_error_restore(const struct saved_error *saved)
{
    return saved->status ? cuo_fail(saved->status, "%s", saved->text) : CUOUT_OK;
}
