/* The text of --help and --version. */
#include "help.h"

#include "show.h"

static const char help[] =
    "Usage: cuout run [OPTION]... -- PROGRAM [ARGUMENT]...\n"
    "                                        capture the printf of a program's kernels\n"
    "       cuout cat [OPTION]... FILE...    print capture files as a text output would have\n"
    "       cuout stats [OPTION]... FILE...  count their messages by level, site and block\n"
    "       cuout trace [OPTION]... FILE...  write a timeline for Perfetto, as JSON\n"
    "       cuout doctor                     check the driver, and each device\n"
    "\n"
    "A program writes a capture file under CUOUT_OUTPUT=run.cuout, or cuout run -o\n"
    "run.cuout. Several are merged by time, and - is the standard input.\n"
    "\n"
    "For run, cat, stats and trace:\n"
    "      --level LEVEL       only trace, debug, info, warn or error, and above\n"
    "      --block X,Y,Z       only these blocks, such as 3,1 or 0-31 or '*,2'\n"
    "      --thread X,Y,Z      only these threads\n"
    "  -o, --output FILE       write there, not to the standard output\n"
    "For run and cat:\n"
    "      --format FORMAT     text or jsonl; for run, capture; for cat, raw for the records alone\n"
    "      --limit N           that many messages from each site; N/s for each second\n"
    "      --prefix PATTERN    default, or a pattern such as '{rank} {block}: '\n"
    "      --color WHEN        auto, never or always\n"
    "      --lines             join each thread's pieces into whole lines\n"
    "      --sort              order by rank, launch, block and thread\n"
    "      --sort-memory SIZE  the most that those two hold (1G)\n"
    "For run, where FILE can have %k, %r, %h and %p for kernel, rank, host and process:\n"
    "      --kernel GLOB       only these kernels; it can be given more than once\n"
    "      --append            keep what FILE holds\n"
    "      --tap-only          change no code, and take the text that the driver prints\n"
    "For cat, stats and trace:\n"
    "      --launch N          only this launch\n"
    "For cat:\n"
    "  -f, --follow            wait for more, until the job closes its file\n"
    "For stats:\n"
    "      --last[=warp]       the last thing that each block, or warp, said\n"
    "      --top N             the rows in each list (10), or all\n"
    "\n"
    "  -h, --help              show this; man cuout has more\n"
    "      --version           show the version\n";

void show_help(void)
{
    show("%s", help);
    exit(finish_output(EXIT_SUCCESS));
}

void show_version(void)
{
    show("cuout %s\n", cuout_version());
    exit(finish_output(EXIT_SUCCESS));
}
