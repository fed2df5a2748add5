/* Finds a site for a frame of CUDA's own printf. Its argument types are the ones that its format asks for. */
#include "decode/builtin.h"

#include <cuout/detail/builtin.h>

/* Nothing has checked these formats, and a stray percent sign, as in "50%\n", has always printed as itself. */
static bool escape_strays(const char *format, struct buffer *to)
{
    bool fits = true;
    for (const char *percent; fits && (percent = strchr(format, '%'));) {
        cuout_conversion c = cuout_read_conversion(percent + 1);
        fits = cuo_buffer_append(to, format, (size_t)(percent - format)) &&
               cuo_buffer_append(to, "%", c.family == CUOUT_FAMILY_UNKNOWN) &&
               cuo_buffer_append(to, percent, (size_t)(c.end - percent));
        format = c.end;
    }
    return fits && cuo_buffer_append(to, format, strlen(format) + 1);
}

static const struct site *define(const char *format, bool passing, const char *kernel)
{
    char types[1 + CUOUT_MAX_ARGUMENTS + 4] = {CUOUT_DETAIL_TYPE_STRING};
    struct buffer escaped = {0};
    const struct site *site = NULL;
    if (cuo_find_types(format, cuout_builtin_type, types + 1) && escape_strays(passing ? "" : format, &escaped)) {
        const char *strings[CUOUT_DEFINE_NUMBERS] = {[CUOUT_DEFINE_FORMAT] = escaped.bytes,
                                                     [CUOUT_DEFINE_FUNCTION] = kernel,
                                                     [CUOUT_DEFINE_TYPES] = types + !passing};
        site = cuo_site_define(strings, 0, passing ? CUOUT_DETAIL_SITE_RUN_FORMAT : 0);
    }
    cuo_buffer_free(&escaped);
    return site;
}

const struct site *cuo_builtin_site(struct builtin_memo *memo, const struct frame *frame, const char *kernel)
{
    bool passing = frame->site & CUOUT_BUILTIN_TRANSIENT;
    size_t size = frame->site & ~CUOUT_BUILTIN_TRANSIENT;
    if ((uint64_t)frame->level * CUOUT_CHUNK_BYTES + size > (uint64_t)frame->cells * CUOUT_CELL_BYTES)
        return NULL;
    const void *format = frame->chunks + frame->level;
    if (!memo->site || memo->kernel != kernel || passing != (memo->site->wire.flags != 0) ||
        memo->format.size != size + 1 || memcmp(memo->format.bytes, format, size) != 0) {
        memo->format.size = 0;
        memo->kernel = kernel;
        memo->site = cuo_buffer_append(&memo->format, format, size) && cuo_buffer_append(&memo->format, "", 1)
                         ? define(memo->format.bytes, passing, kernel)
                         : NULL;
    }
    return memo->site && cuo_frame_holds_rows(frame, memo->site->layout.chunks) ? memo->site : NULL;
}
