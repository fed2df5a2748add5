/* Reads the options. Those that the library has as variables take the same values, through the same code. */
#include "request.h"

#include "show.h"
#include "system.h"
#include "util/words.h"

#include <getopt.h>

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

enum { READERS = CAT | STATS | TRACE, FILTERS = READERS | RUN, PRINTERS = CAT | RUN, ALL = FILTERS | DOCTOR };

/* For run, an option that has a variable only sets it. For the others, a letter comes first. */
static const struct choice {
    const char *name;
    int has_value, letter, commands;
    const char *variable;
} choices[] = {{"level", required_argument, 0, FILTERS, "CUOUT_LEVEL"},
               {"block", required_argument, 0, FILTERS, "CUOUT_BLOCK"},
               {"thread", required_argument, 0, FILTERS, "CUOUT_THREAD"},
               {"limit", required_argument, 0, PRINTERS, "CUOUT_LIMIT"},
               {"prefix", required_argument, 0, PRINTERS, "CUOUT_PREFIX"},
               {"color", required_argument, 0, PRINTERS, "CUOUT_COLOR"},
               {"lines", no_argument, 0, PRINTERS, "CUOUT_LINES"},
               {"sort", no_argument, 0, PRINTERS, "CUOUT_SORT"},
               {"sort-memory", required_argument, 0, PRINTERS, "CUOUT_SORT_MEMORY"},
               {"append", no_argument, 0, RUN, "CUOUT_APPEND"},
               {"launch", required_argument, 'L', READERS, NULL},
               {"output", required_argument, 'o', FILTERS, "CUOUT_OUTPUT"},
               {"format", required_argument, 'F', PRINTERS, "CUOUT_FORMAT"},
               {"kernel", required_argument, 'K', RUN, NULL},
               {"tap-only", no_argument, 'T', RUN, NULL},
               {"follow", no_argument, 'f', CAT, NULL},
               {"last", optional_argument, 'l', STATS, NULL},
               {"top", required_argument, 't', STATS, NULL},
               {"help", no_argument, 'h', ALL, NULL},
               {"version", no_argument, 'V', ALL, NULL}};
enum { CHOICES = sizeof choices / sizeof *choices, FIRST_CODE = 256 };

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

void refuse_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("cuout: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\nSee cuout --help.\n", stderr);
    va_end(arguments);
    exit(EXIT_USAGE);
}

static uint64_t read_number(const char *name, const char *text)
{
    static const struct unit_word plain[] = {{"", 1}, {NULL, 0}};
    uint64_t number = CUO_NEVER;
    if (!cuo_is_word(cuo_trim(text), "all") && !cuo_read_amount(cuo_trim(text), plain, &number))
        refuse_usage("--%s is \"%s\"; it takes a whole number, or all", name, text);
    return number;
}

static void read_format(struct request *request, const char *text)
{
    struct span word = cuo_trim(text);
    bool json = cuo_is_word(word, "jsonl") || cuo_is_word(word, "json");
    request->raw = cuo_is_word(word, "raw");
    request->parsed.options.format = json ? CUOUT_JSONL : CUOUT_TEXT;
    if (!json && !request->raw && !cuo_is_word(word, "text"))
        refuse_usage("--format is \"%s\"; it takes text, jsonl or raw", text);
}

static void read_last(struct request *request, const char *text)
{
    struct span word = cuo_trim(text ? text : "block");
    request->last = cuo_is_word(word, "warp") ? LAST_WARP : LAST_BLOCK;
    if (request->last == LAST_BLOCK && !cuo_is_word(word, "block"))
        refuse_usage("--last is \"%s\"; it takes block or warp", text);
}

static void add_kernel(struct request *request, const char *text)
{
    struct span glob = cuo_trim(text);
    if (!glob.size)
        refuse_usage("--kernel is empty; it takes a kernel's name, or a glob such as 'solve*'");
    need_memory(cuo_buffer_append(&request->kernels, glob.bytes, glob.size) &&
                cuo_buffer_append(&request->kernels, "\n", 1));
}

static void wish(struct request *request, const struct choice *choice, const char *value)
{
    char name[32];
    snprintf(name, sizeof name, "--%s", choice->name);
    if (cuo_parse_option(&request->parsed, choice->variable, value ? value : "on", name))
        refuse_usage("%s", cuo_error_text());
}

static void pass_on(struct request *request, const struct choice *choice, const char *value)
{
    wish(request, choice, value);
    need_memory(set_variable(choice->variable, value ? value : "on"));
}

static void take(struct request *request, const struct choice *choice, const char *value)
{
    switch (choice->letter) {
    case 'L':
        request->launch = read_number(choice->name, value);
        break;
    case 't':
        request->top = (size_t)read_number(choice->name, value);
        break;
    case 'o':
        wish(request, choice, value);
        if (request->parsed.to_debugger)
            refuse_usage("--output takes a path, stdout or stderr; for a file named debugger, write ./debugger");
        request->output = request->parsed.stream ? NULL : request->parsed.path;
        break;
    case 'F':
        read_format(request, value);
        break;
    case 'f':
        request->follows = true;
        break;
    case 'l':
        read_last(request, value);
        break;
    case 'K':
        add_kernel(request, value);
        break;
    case 'T':
        request->tap_only = true;
        break;
    case 'h':
        show_help();
    case 'V':
        show_version();
    default:
        wish(request, choice, value);
    }
}

static const struct choice *choice_of(int code, const char *word)
{
    for (int i = 0; i < CHOICES; i++)
        if (code == FIRST_CODE + i || code == choices[i].letter)
            return &choices[i];
    if (code == ':' && !strchr(word, '=')) /* MinGW gives that for an unwanted value too */
        refuse_usage("%s needs a value", word);
    if (optopt && optopt < FIRST_CODE)
        refuse_usage("-%c is not an option", optopt);
    refuse_usage(optopt ? "%s takes no value" : "%s is not an option, or is short for several", word);
}

void read_request(struct request *request, enum command command, int count, char **words)
{
    struct option options[CHOICES + 1] = {{0}};
    for (int i = 0; i < CHOICES; i++)
        options[i] = (struct option){choices[i].name, choices[i].has_value, NULL, FIRST_CODE + i};
    *request = (struct request){.parsed.options = CUOUT_OPTIONS_INIT, .launch = CUO_NEVER, .top = 10};
    for (int code; (code = getopt_long(count, words, command == RUN ? "+:o:fh" : ":o:fh", options, NULL)) != -1;) {
        const struct choice *choice = choice_of(code, words[optind - 1]);
        if (!(choice->commands & (int)command))
            refuse_usage("%s does not take --%s", words[0], choice->name);
        const char *value = choice->has_value == no_argument ? NULL : optarg;
        if (choice->letter == 'o' && (!cuo_trim(optarg).size || !strcmp(optarg, "--")))
            refuse_usage("--output is empty; it takes a path, stdout or stderr");
        if (command == RUN && choice->variable)
            pass_on(request, choice, value);
        else
            take(request, choice, value);
    }
    request->files = words + optind;
    request->file_count = (size_t)(count - optind);
    if (command == RUN) {
        if (!request->file_count)
            refuse_usage("run needs a program");
        if (request->tap_only && request->kernels.size)
            refuse_usage("--kernel needs rebinding: under --tap-only no text has a kernel");
        return;
    }
    if ((command == DOCTOR) != !request->file_count)
        refuse_usage(command == DOCTOR ? "%s takes no files" : "%s needs a capture file, or - for the standard input",
                     words[0]);
    if (!cuo_policy_read(&request->policy, NULL, false, request->output) && request->policy.captures)
        refuse_usage("-o %s has a capture file's name, and this writes none; is the output's name missing?",
                     request->output);
    if (cuo_policy_read(&request->policy, &request->parsed.options, false, request->output))
        refuse_usage("%s", cuo_error_text());
}
