/* Makes the compiler emit the headers' inline C++, so that check_names can read its symbols. */
#include <cuout/cuout.hpp>

#include <cuda_runtime_api.h>

#include <cuout/compat/session.hpp>

size_t use_outputs(std::ostream &stream, void (*function)(std::string_view))
{
    cuout::output outs[] = {cuout::open_ostream(stream), cuout::open_callback(function),
                            cuout::open_batch_callback(function), cuout::open_path("path")};
    outs[0] = cuout::open_memory();
    cuout_fprintf(outs[0].handle(), "%d %s %f\n", 1, "two", 3.0);
    cuout_write(outs[0].handle(), &function, sizeof function);
    return outs[0].view().size() + outs[0].handle().bits;
}

char use_cuprintf(unsigned block)
{
    cuout_detail::compat::begin();
    cuout_detail::compat::display(stdout, true);
    cuout_detail::compat::end();
    return cuout_detail::compat::block_name_of(block).digits[0];
}
