/* What a file of one release does for a file of another, with <cuout/cuout.hpp>. */
#ifndef CLASSES_HPP
#define CLASSES_HPP

#include <cuout/cuout.hpp>

/* The linker finds each of the declared functions by a name that has its parameters' types in it. */
#define DECLARE_CALLS                                                            \
    cuout::output open_memory(const cuout_options *options);                     \
    cuout::output open_function(std::function<void(std::string_view)> function); \
    cuout::output open_stream(std::ostream &stream);                             \
    void say(const cuout::output &out, cuout_handle handle, cuout_output *raw);  \
    std::string view_and_close(cuout::output out);                               \
    void close(cuout::output &out);                                              \
    void open_missing_folder();                                                  \
    int status_thrown_by(void (*call)());                                        \
    const void *cuprintf_registry();

namespace released
{
DECLARE_CALLS
}
namespace current
{
DECLARE_CALLS
}

#endif
