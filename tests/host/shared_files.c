/* Processes that write to one file or pipe at once never tear each other's messages. */
#include "support.h"

CHILD(prints_a_flood)
{
    for (int i = 0; i < 100000; i++)
        cuout_printf("<%0*d>\n", 70 + i % 7, i);
}

CHILD(prints_long_messages)
{
    for (int i = 0; i < 2000; i++)
        cuout_printf("<%04000d%04000d>\n", i, i);
}

#define FOUR(child) "for i in 1 2 3 4; do \"$SELF\" " child " & done; wait"
#define COUNT_WHOLE "grep -c '^<[0-9]*>$'"

#ifdef __linux__ /* which keeps a write whole */
LINUX_CASE(a_timeout_does_not_tear_lines_in_a_file)
{
    PRINTS("export CUOUT_TIMEOUT=10min; { " FOUR("prints_a_flood") "; } >>log; " COUNT_WHOLE " log", "400000\n");
    succeed("export CUOUT_TIMEOUT=10min CUOUT_APPEND=1 CUOUT_OUTPUT=own; " FOUR("prints_a_flood"));
    PRINTS(COUNT_WHOLE " own", "400000\n");
}

LINUX_CASE(a_timeout_does_not_tear_long_messages_in_a_file)
{
    PRINTS("export CUOUT_TIMEOUT=10min; { " FOUR("prints_long_messages") "; } >>log; " COUNT_WHOLE " log", "8000\n");
}

LINUX_CASE(a_timeout_does_not_tear_blocks_in_a_capture)
{
    PRINTS("export CUOUT_TIMEOUT=10min CUOUT_FORMAT=capture; { " FOUR(
               "prints_a_flood") "; } >>all.cuout\n"
                                 "unset CUOUT_FORMAT; set -o pipefail; cuout cat --prefix '' all.cuout | " COUNT_WHOLE,
           "400000\n");
}

LINUX_CASE(lines_stay_whole_in_a_pipe)
{
    PRINTS("{ " FOUR("prints_a_flood") "; } | " COUNT_WHOLE, "400000\n");
}

LINUX_CASE(lines_stay_whole_in_a_pipe_with_a_timeout)
{
    PRINTS("export CUOUT_TIMEOUT=10min; { " FOUR("prints_a_flood") "; } | " COUNT_WHOLE, "400000\n");
}
#endif
