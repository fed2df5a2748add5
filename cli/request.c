/* Parses the command line. An option that matches one of the library's variables uses that variable's parser. */
#include "request.h"

#include "complain.h"
#include "help.h"
#include "os/job.h"
#include "os/os.h"
#include "place_pattern.h"
#include "system.h"
#include "util/words.h"

#include <float.h>
#include <getopt.h>

enum {
    READERS = CAT | STATS | DIFF | TRACE,
    FILTERS = READERS | RUN,
    PRINTERS = CAT | RUN,
    ALL = FILTERS | WHERE | TENSORS | DOCTOR
};

const struct unit_word command_names[] = {{"run", RUN},         {"cat", CAT},       {"stats", STATS},
                                          {"diff", DIFF},       {"trace", TRACE},   {"where", WHERE},
                                          {"tensors", TENSORS}, {"doctor", DOCTOR}, {NULL, 0}};

/*
 * Under run, an option that has a `variable` is passed to the program in that variable. Otherwise `letter` selects a
 * case in apply_option, and an option with no letter is parsed as its variable would be.
 */
static const struct option_spec {
    const char *name;
    int has_value, letter, commands;
    const char *variable;
} option_specs[] = {{"level", required_argument, 0, FILTERS, "CUOUT_LEVEL"},
                    {"block", required_argument, 0, FILTERS | WHERE, "CUOUT_BLOCK"},
                    {"thread", required_argument, 0, FILTERS, "CUOUT_THREAD"},
                    {"limit", required_argument, 0, PRINTERS, "CUOUT_LIMIT"},
                    {"prefix", required_argument, 0, PRINTERS, "CUOUT_PREFIX"},
                    {"color", required_argument, 0, PRINTERS, "CUOUT_COLOR"},
                    {"lines", no_argument, 0, PRINTERS, "CUOUT_LINES"},
                    {"sort", no_argument, 0, PRINTERS, "CUOUT_SORT"},
                    {"sort-memory", required_argument, 0, PRINTERS, "CUOUT_SORT_MEMORY"},
                    {"append", no_argument, 0, RUN, "CUOUT_APPEND"},
                    {"launch", required_argument, 'L', READERS | WHERE, NULL},
                    {"rank", required_argument, 'R', READERS | TENSORS, NULL},
                    {"from", required_argument, 'B', TRACE, NULL},
                    {"until", required_argument, 'U', TRACE, NULL},
                    {"ulps", required_argument, 'u', DIFF, NULL},
                    {"rtol", required_argument, 'r', DIFF, NULL},
                    {"atol", required_argument, 'a', DIFF, NULL},
                    {"any-order", no_argument, 'A', DIFF, NULL},
                    {"memory", required_argument, 0, DIFF, "CUOUT_SORT_MEMORY"},
                    {"output", required_argument, 'o', FILTERS | TENSORS, "CUOUT_OUTPUT"},
                    {"format", required_argument, 'F', PRINTERS, "CUOUT_FORMAT"},
                    {"kernel", required_argument, 'K', FILTERS, NULL},
                    {"site", required_argument, 'S', READERS, NULL},
                    {"nan", no_argument, 'N', READERS, NULL},
                    {"first", no_argument, '1', CAT, NULL},
                    {"values", no_argument, 'v', STATS, NULL},
                    {"tap-only", no_argument, 'T', RUN, NULL},
                    {"follow", no_argument, 'f', CAT, NULL},
                    {"last", optional_argument, 'l', STATS, NULL},
                    {"top", required_argument, 't', STATS | DIFF | TRACE | WHERE, NULL},
                    {"help", no_argument, 'h', ALL, NULL},
                    {"v", no_argument, 'V', ALL, NULL},         /* in release 0.1, only --version began so */
                    {"a", no_argument, 0, RUN, "CUOUT_APPEND"}, /* and only --append */
                    {"version", no_argument, 'V', ALL, NULL}};
enum { OPTION_COUNT = sizeof option_specs / sizeof *option_specs, FIRST_CODE = 256 };

static const struct unit_word plain[] = {{"", 1}, {NULL, 0}};

static uint64_t read_number(const char *name, const char *text)
{
    uint64_t number = CUO_NEVER;
    if (!cuo_is_word(cuo_trim(text), "all") && (!cuo_read_amount(cuo_trim(text), plain, &number) || number > INT64_MAX))
        refuse_usage("--%s is \"%s\"; it takes a whole number, or all; the most is %lld", name, text,
                     (long long)INT64_MAX);
    return number;
}

/* A launch from the device has a negative number. */
static void read_launch(struct request *request, const char *text)
{
    struct span word = cuo_trim(text);
    bool is_negative = word.size && *word.bytes == '-';
    struct span digits = {word.bytes + is_negative, word.size - is_negative};
    uint64_t number = 0;
    request->has_launch = !cuo_is_word(word, "all");
    if (request->has_launch && (!cuo_read_amount(digits, plain, &number) || number > INT64_MAX))
        refuse_usage("--launch is \"%s\"; it takes a whole number, which is negative for a launch from the device, or "
                     "all; the most is %lld",
                     text, (long long)INT64_MAX);
    request->launch = is_negative ? -number : number;
}

static void read_rank(struct request *request, const char *text)
{
    uint64_t rank = 0;
    request->has_rank = !cuo_is_word(cuo_trim(text), "all");
    if (request->has_rank && (!cuo_read_amount(cuo_trim(text), plain, &rank) || rank > CUO_MAX_RANK))
        refuse_usage("--rank is \"%s\"; it takes a whole number up to %d, or all", text, CUO_MAX_RANK);
    request->rank = (int)rank;
}

/* Returns nanoseconds. Only zero can do without a unit. */
static uint64_t read_time(const char *name, const char *text)
{
    static const struct unit_word units[] = {
        {"ns", 1}, {"us", 1000}, {"\xc2\xb5s", 1000}, {"\xce\xbcs", 1000}, {"ms", 1000000}, {"s", 1000000000},
        {"", 0},   {NULL, 0}};
    char word[64], *end;
    struct span trimmed = cuo_trim(text);
    snprintf(word, sizeof word, "%.*s", (int)trimmed.size, trimmed.bytes);
    double number = strtod(word, &end);
    for (const struct unit_word *unit = units; unit->name && end != word && trimmed.size < sizeof word; unit++)
        if (cuo_is_word(cuo_trim(end), unit->name) && number >= 0 && number * (double)unit->factor <= 1e18 &&
            (unit->factor || number == 0))
            return (uint64_t)(number * (double)unit->factor + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
    refuse_usage("--%s is \"%s\"; it takes a time from the trace's start, in ns, us, ms or s, such as 12.5us", name,
                 text);
}

static void read_tolerance(struct tolerance *tolerance, const struct option_spec *spec, const char *text)
{
    char word[64], *end;
    struct span trimmed = cuo_trim(text);
    tolerance->is_given = true;
    if (spec->letter == 'u') {
        if (!cuo_read_amount(trimmed, plain, &tolerance->ulps))
            refuse_usage("--ulps is \"%s\"; it takes a whole number, such as 4", text);
        return;
    }
    snprintf(word, sizeof word, "%.*s", (int)trimmed.size, trimmed.bytes);
    double number = strtod(word, &end);
    if (end == word || *end || trimmed.size >= sizeof word || !(number >= 0 && number <= DBL_MAX))
        refuse_usage("--%s is \"%s\"; it takes a finite number that is not negative, such as 1e-5", spec->name, text);
    *(spec->letter == 'r' ? &tolerance->relative : &tolerance->absolute) = number;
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

static void add_site(struct request *request, const char *text)
{
    struct place_pattern pattern = read_place_pattern(text);
    need_memory(cuo_buffer_append(&request->sites, &pattern, sizeof pattern));
}

static void parse_option(struct request *request, const struct option_spec *spec, const char *value, bool warns)
{
    char name[32];
    snprintf(name, sizeof name, "--%s", spec->name);
    if (cuo_parse_option(&request->parsed, spec->variable, value ? value : "on", name))
        refuse_usage("%s", cuo_error_text());
    if (warns && cuo_is_doubtful_option(spec->variable, value, name))
        complain("%s", cuo_error_text());
}

static void export_option(struct request *request, const struct option_spec *spec, const char *value)
{
    parse_option(request, spec, value, false); /* the program warns of a doubtful value when it reads the variable */
    need_memory(set_variable(spec->variable, value ? value : "on"));
}

static void apply_option(struct request *request, const struct option_spec *spec, const char *value)
{
    switch (spec->letter) {
    case 'L':
        read_launch(request, value);
        break;
    case 'R':
        read_rank(request, value);
        break;
    case 'B':
    case 'U':
        *(spec->letter == 'B' ? &request->from : &request->until) = read_time(spec->name, value);
        break;
    case 'u':
    case 'r':
    case 'a':
        read_tolerance(&request->tolerance, spec, value);
        break;
    case 'A':
        request->any_order = true;
        break;
    case 't':
        request->has_top = true;
        request->top = (size_t)read_number(spec->name, value);
        break;
    case 'o':
        parse_option(request, spec, value, true);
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
    case 'S':
        add_site(request, value);
        break;
    case 'N':
        request->wants_nan = true;
        break;
    case '1':
        request->wants_first = true;
        break;
    case 'v':
        request->wants_values = true;
        break;
    case 'T':
        request->tap_only = true;
        break;
    case 'h':
        show_help();
    case 'V':
        show_version();
    default:
        parse_option(request, spec, value, true);
    }
}

static const struct option_spec *find_option(int code, const char *word)
{
    for (int i = 0; i < OPTION_COUNT; i++)
        if (code == FIRST_CODE + i || code == option_specs[i].letter)
            return &option_specs[i];
    if (code == ':' && !strchr(word, '=')) /* MinGW returns ':' for an unwanted value too */
        refuse_usage("%s needs a value", word);
    if (optopt && optopt < FIRST_CODE)
        refuse_usage("-%c is not an option", optopt);
    refuse_usage(optopt ? "%s takes no value" : "%s is not an option, or is short for several", word);
}

static _Noreturn void refuse_misplaced(const struct option_spec *spec, const char *command)
{
    char takers[64] = "";
    for (const struct unit_word *taker = command_names; taker->name; taker++)
        if ((uint64_t)spec->commands & taker->factor)
            snprintf(takers + strlen(takers), sizeof takers - strlen(takers), "%s%s", *takers ? ", " : "", taker->name);
    refuse_usage("%s does not take --%s; it is for %s", command, spec->name, takers);
}

void read_request(struct request *request, enum command command, int count, char **words)
{
    struct option options[OPTION_COUNT + 1] = {{0}};
    for (int i = 0; i < OPTION_COUNT; i++)
        options[i] = (struct option){option_specs[i].name, option_specs[i].has_value, NULL, FIRST_CODE + i};
    *request = (struct request){.parsed.options = CUOUT_OPTIONS_INIT, .until = CUO_NEVER, .top = 10};
    for (int code; (code = getopt_long(count, words, command == RUN ? "+:o:fh" : ":o:fh", options, NULL)) != -1;) {
        const struct option_spec *spec = find_option(code, words[optind - 1]);
        if (!(spec->commands & (int)command))
            refuse_misplaced(spec, words[0]);
        const char *value = spec->has_value == no_argument ? NULL : optarg;
        if (spec->letter == 'o' && (!cuo_trim(optarg).size || !strcmp(optarg, "--")))
            refuse_usage("--output is empty; it takes a path, stdout or stderr");
        if (command == RUN && spec->variable)
            export_option(request, spec, value);
        else
            apply_option(request, spec, value);
    }
    request->files = words + optind;
    request->file_count = (size_t)(count - optind);
    if (command == RUN) {
        if (!request->file_count)
            refuse_usage("run needs a program, as in cuout run ./app");
        if (request->tap_only && request->kernels.size)
            refuse_usage("--kernel needs rebinding: under --tap-only no text has a kernel; leave one of them out");
        return;
    }
    if (command == DOCTOR && request->file_count)
        refuse_usage("%s takes no files, and was given %s; cuout stats checks a capture file", words[0],
                     request->files[0]);
    if (command == DIFF && request->file_count != 2)
        refuse_usage("diff needs two capture files, as in cuout diff good.cuout bad.cuout, and was given %zu",
                     request->file_count);
    if (command & (READERS | TENSORS) && !request->file_count)
        refuse_usage("%s needs a capture file, or - for the standard input", words[0]);
    if (request->wants_values && request->last)
        refuse_usage("--values and --last are different reports; leave one of them out");
    if (request->until <= request->from)
        refuse_usage("--until must be later than --from, whose default is 0");
    if (!cuo_policy_read(&request->policy, NULL, false, request->output) && request->policy.style.encoder->is_binary)
        refuse_usage("-o %s has a capture file's name, and this writes none; is the output's name missing?",
                     request->output);
    if (cuo_policy_read(&request->policy, &request->parsed.options, false, request->output))
        refuse_usage("%s", cuo_error_text());
}
