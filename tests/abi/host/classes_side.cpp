/* One release's half of classes.hpp. SIDE names its namespace. */
#include "classes.hpp"
#include "side.h"

#include <cuda_runtime_api.h>

#include <cuout/compat/session.hpp>

namespace SIDE
{

cuout::output open_memory(const cuout_options *options)
{
    return options ? cuout::open_memory(*options) : cuout::open_memory();
}

/* Both releases instantiate cuout's templates with this one type of callable. */
cuout::output open_function(std::function<void(std::string_view)> function)
{
    return cuout::open_callback(std::move(function));
}

cuout::output open_stream(std::ostream &stream)
{
    return cuout::open_ostream(stream);
}

void say(const cuout::output &out, cuout_handle handle, cuout_output *raw)
{
    if (out && out.get() == raw && out.handle().bits == handle.bits)
        cuout::check(cuout_fprintf(handle, "%s %d\n", "said", 1));
}

std::string view_and_close(cuout::output out)
{
    return std::string(out.view());
}

void close(cuout::output &out)
{
    out.close();
}

void open_missing_folder()
{
    cuout::open_path("no/such/folder");
}

int status_thrown_by(void (*call)())
{
    try {
        call();
    } catch (const cuout::error &error) {
        return error.status();
    }
    return CUOUT_OK;
}

const void *cuprintf_registry()
{
    return &cuout_detail::compat::everyone;
}

} // namespace SIDE
