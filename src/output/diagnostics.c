/* Queues cuout's own diagnostics, and keeps the error that the next flush or sync will return. */
#include "output/diagnostics.h"

#include "encode/encode.h"
#include "output/batches.h"
#include "util/escape.h"

static struct output diagnostics;
static struct saved_error deferred;

enum { LINE_BYTES = CUO_ERROR_BYTES + sizeof "cuout: \n" };

/* Each diagnostic has a batch of its own, which carries its status. The next one's is ready before memory runs out. */
static struct batch *spare;

bool cuo_diagnostics_prepare(void)
{
    return (spare || (spare = calloc(1, sizeof *spare))) && cuo_buffer_reserve(&spare->rendered.text, LINE_BYTES) &&
           cuo_buffer_reserve(&spare->rendered.ends, sizeof(uint32_t));
}

struct output *cuo_diagnostics_output(void)
{
    return &diagnostics;
}

void cuo_notify(int status, const char *format, ...)
{
    char text[CUO_ERROR_BYTES], escaped[sizeof text], line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cuo_escape(escaped, sizeof escaped, text);
    snprintf(line, sizeof line, "cuout: %s%s", escaped, diagnostics.sink->separate ? "" : "\n");
    if (cuo_backlog_is_full(&diagnostics) || !cuo_diagnostics_prepare())
        return;
    cuo_batch_adopt(&diagnostics, spare);
    cuo_encode_line(&diagnostics.policy.style, line, NULL, &spare->rendered);
    spare->rendered.status = status;
    cuo_batch_end_append(&diagnostics, spare);
    spare = NULL;
    cuo_diagnostics_prepare();
}

void cuo_defer_error(int status)
{
    cuo_error_keep_first(&deferred, status);
}

void cuo_notify_and_defer(int status)
{
    cuo_defer_error(status);
    cuo_notify(status, "%s", cuo_error_text());
}

bool cuo_has_deferred_error(void)
{
    return deferred.status;
}

int cuo_take_deferred_error(void)
{
    int status = cuo_error_restore(&deferred);
    cuo_forget_deferred_error();
    return status;
}

void cuo_forget_deferred_error(void)
{
    deferred.status = CUOUT_OK;
}
