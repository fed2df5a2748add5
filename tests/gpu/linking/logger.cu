/* A library with an output of its own, and a warn() that passes on its caller's place. */
#include <cuout.h>

#include <string>

template <class... Arguments>
__device__ void warn_at(cuout_handle log, const char *file, int line, const char *format, Arguments... arguments)
{
    cuout_fprintf_at(log, file, line, format, arguments...);
}
#define warn(log, ...) warn_at(log, __FILE__, __LINE__, __VA_ARGS__)

static __global__ void work(cuout_handle log)
{
    warn(log, "line %d", __LINE__);
}

static int keep(void *text, const cuout_message *message)
{
    char line[16]; /* GCC 12's std::to_string has a unique symbol, which stops dlclose */
    snprintf(line, sizeof line, ":%d: ", message->line);
    *(std::string *)text += std::string(message->file) + line + message->bytes;
    return 0;
}

extern "C" int run_logger(std::string *text)
{
    cuout_output *out;
    cuout_handle log;
    if (cuout_init(nullptr) || cuout_open_callback(&out, keep, text, nullptr) || cuout_get_handle(out, &log))
        return 1;
    work<<<1, 1>>>(log);
    return cuout_close(out) || cuout_shutdown();
}
