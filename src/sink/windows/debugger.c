/* The sink for a debugger, or for a monitor such as DebugView. Windows does not say whether either is listening. */
#include "os/windows/win32.h"
#include "sink/sink.h"

static int write_rendered(struct sink *sink, const struct rendered_buffer *rendered, size_t *taken)
{
    cuo_tell_debugger(cuo_span_of(&rendered->text), &sink->progress);
    *taken = cuo_rendered_count(rendered);
    return CUOUT_OK;
}

int cuo_sink_open_debugger(struct sink **sink)
{
    if (!(*sink = malloc(sizeof **sink)))
        return cuo_out_of_memory();
    **sink = (struct sink){.write = write_rendered, .name = "the debugger", .only_text = true};
    return CUOUT_OK;
}
