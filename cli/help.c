/* The text of --help and --version. */
#include "help.h"

#include "show.h"

static const char help[] =
    "Usage: cuout run [OPTION]... -- PROGRAM [ARGUMENT]...\n"
    "                                        capture the printf of a program's kernels\n"
    "       cuout cat [OPTION]... FILE...    print capture files as text\n"
    "       cuout stats [OPTION]... FILE...  count messages, and time spans\n"
    "       cuout diff [OPTION]... GOOD BAD  find the first value that differs between two runs\n"
    "       cuout trace [OPTION]... FILE...  write a timeline: JSON for Perfetto, or -o x.svg\n"
    "       cuout tensors [-o DIR] FILE...   list dumped tensors, and write them as .npy files\n"
    "       cuout where [OPTION]... [PID|FILE]...\n"
    "                                        show each warp's last note, in a hung or killed job;\n"
    "                                        with no argument, list your jobs that have notes\n"
    "       cuout doctor                     try each device, and print what a bug report needs\n"
    "\n"
    "To make a capture file, set CUOUT_OUTPUT=run.cuout, or use cuout run -o run.cuout.\n"
    "Several files are merged by time. A FILE of - is the standard input.\n"
    "\n"
    "For run, cat, stats, diff and trace:\n"
    "      --level LEVEL       only this level and above: trace, debug, info, warn or error\n"
    "      --block X,Y,Z       only these blocks, such as 3,1 or 0-31 or '*,2'\n"
    "      --thread X,Y,Z      only these threads\n"
    "      --kernel GLOB       only these kernels; it can be given more than once\n"
    "  -o, --output FILE       write to FILE instead of the standard output\n"
    "For run and cat:\n"
    "      --format FORMAT     text or jsonl; run also takes capture, and cat takes raw,\n"
    "                          which writes only the binary records\n"
    "      --limit N           at most N messages from each site, or N/s for N each second\n"
    "      --prefix PATTERN    start lines with a prefix: default, or a pattern\n"
    "                          such as '{rank} {block}: '\n"
    "      --color WHEN        colour the prefix's level: auto, never or always\n"
    "      --lines             join the pieces that each thread prints into whole lines\n"
    "      --sort              order by rank, launch, block and thread\n"
    "      --sort-memory SIZE  memory cap for --lines and --sort (default 1G)\n"
    "For run, where FILE can have %k, %r, %h and %p for kernel, rank, host and process:\n"
    "      --append            append to FILE instead of emptying it\n"
    "      --tap-only          change no GPU code; only collect the text that the driver prints\n"
    "For cat, stats, diff and trace:\n"
    "      --launch N          only kernel launch number N; negative if launched from the device\n"
    "      --rank N            only rank N\n"
    "      --site FILE[:LINE]  only these sites, such as solve.cu:41; it can be repeated\n"
    "      --nan               only messages with a NaN or an infinity among their arguments\n"
    "For diff, which exits with 0 for the same values, 1 for a difference, and 2 for trouble:\n"
    "      --ulps N            accept floats that are up to N steps of their type apart\n"
    "      --rtol X, --atol X  accept floats with |bad - good| <= atol + rtol * |good|\n"
    "      --any-order         match launches by their values, if host threads race to launch\n"
    "      --top N             differences to show (default 3) and sites (default 10), or all\n"
    "      --memory SIZE       memory budget (default 4G)\n"
    "For trace:\n"
    "      --from TIME         start at this time after the first span, such as 12.5us\n"
    "      --until TIME        stop at this time\n"
    "      --top N             rows in a picture: a number (default 32), or all\n"
    "For cat:\n"
    "  -f, --follow            wait for more messages, until the job closes its file\n"
    "      --first             only the earliest message that passes the filters\n"
    "For stats:\n"
    "      --values            show each argument's range and its count of NaNs\n"
    "      --last[=warp]       show the last message from each block, or each warp\n"
    "      --top N             rows in each list: a number (default 10), or all\n"
    "For where: --block, --launch and --top\n"
    "For tensors: --rank\n"
    "\n"
    "  -h, --help              show this help; man cuout has more\n"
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
