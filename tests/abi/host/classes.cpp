/* Outputs, errors and cuPrintf's registry, passed between a released file and a current one. */
#include "classes.hpp"
#include "check.h"

#include <sstream>

#define CALLS_OF(side)                                                                                           \
    {                                                                                                            \
        side::open_memory, side::open_function, side::open_stream, side::say, side::view_and_close, side::close, \
            side::open_missing_folder, side::status_thrown_by                                                    \
    }

/* This file has the released headers, so it links only if the current file's functions have the released names. */
static const struct calls {
    decltype(&released::open_memory) open_memory;
    decltype(&released::open_function) open_function;
    decltype(&released::open_stream) open_stream;
    decltype(&released::say) say;
    decltype(&released::view_and_close) view_and_close;
    decltype(&released::close) close;
    decltype(&released::open_missing_folder) open_missing_folder;
    decltype(&released::status_thrown_by) status_thrown_by;
} files[] = {CALLS_OF(released), CALLS_OF(current)};

template <class Test> static void for_each_pair(Test test)
{
    for (const calls &one : files)
        for (const calls &other : files)
            test(one, other);
}

CASE(an_error_that_one_release_throws_is_caught_by_the_other)
{
    for_each_pair([](const calls &thrower, const calls &catcher) {
        SAME(catcher.status_thrown_by(thrower.open_missing_folder), CUOUT_ERR_IO);
    });
}

CASE(an_output_that_one_release_opens_is_used_and_closed_by_the_other)
{
    for_each_pair([](const calls &opener, const calls &user) {
        cuout_options options = CUOUT_OPTIONS_INIT;
        options.prefix = "> ";
        cuout::output memory = opener.open_memory(&options);
        user.say(memory, memory.handle(), memory.get());
        SAME_TEXT(user.view_and_close(std::move(memory)).c_str(), "> said 1\n");

        std::ostringstream stream;
        cuout::output streamed = opener.open_stream(stream);
        user.say(streamed, streamed.handle(), streamed.get());
        user.close(streamed);
        CHECK(!streamed);
        SAME_TEXT(stream.str().c_str(), "said 1\n");
    });
}

CASE(a_close_by_one_release_rethrows_and_destroys_the_others_callable)
{
    for_each_pair([](const calls &opener, const calls &closer) {
        auto token = std::make_shared<int>();
        cuout::output out = opener.open_function([token](std::string_view) { throw std::out_of_range("it is full"); });
        cuout_fprintf(out.handle(), "text");
        SAME(token.use_count(), 2);
        std::string thrown;
        try {
            closer.close(out);
        } catch (const cuout::error &error) {
            SAME(error.status(), CUOUT_ERR_CALLBACK);
            thrown = error.what();
        }
        HAS(thrown.c_str(), "it is full");
        SAME(token.use_count(), 1);
    });
}

CASE(both_releases_have_one_cuprintf_registry)
{
    CHECK(released::cuprintf_registry() == current::cuprintf_registry());
}
