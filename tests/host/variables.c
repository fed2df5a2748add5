/* What each CUOUT_ variable's text is taken to mean. */
#include "support.h"

#include "config/variables.h"

static const char *typed(const char *variable, const char *text)
{
    static struct parsed_options parsed;
    static char read[100];
    parsed = (struct parsed_options){0};
    if (cuo_parse_option(&parsed, variable, text, variable))
        return strstr(cuout_last_error(), variable) && strstr(cuout_last_error(), "; it takes ") ? "refused"
                                                                                                 : "unexplained";
    if (cuo_is_doubtful_option(variable, text, variable))
        return "warned";
    if (!strcmp(variable, "CUOUT_PREFIX"))
        return parsed.prefix;
    if (!strcmp(variable, "CUOUT_OUTPUT"))
        return parsed.path;
    const cuout_options *o = &parsed.options;
    const cuout_range *r = strstr(variable, "BLOCK") ? o->block : o->thread;
    const struct {
        const char *variable;
        long long value;
    } numbers[] = {{"CUOUT_LIMIT", o->limit},
                   {"CUOUT_LEVEL", o->level},
                   {"CUOUT_TIMEOUT", o->timeout_ms},
                   {"CUOUT_OVERFLOW", o->overflow},
                   {"CUOUT_BACKLOG", (long long)o->backlog_bytes},
                   {"CUOUT_WORKERS", parsed.config.workers},
                   {"CUOUT_WATCHDOG_WAIT", parsed.config.watchdog_wait_ms}};
    snprintf(read, sizeof read, "%u+%u %u+%u %u+%u", r[0].first, r[0].count, r[1].first, r[1].count, r[2].first,
             r[2].count);
    for (size_t i = 0; i < COUNT(numbers); i++)
        if (!strcmp(variable, numbers[i].variable))
            snprintf(read, sizeof read, "%lld%s", numbers[i].value, o->limit_per_second ? "/s" : "");
    return read;
}

/* Each case is a variable, its text, and the value that the text should have. */
static void check(const char *const (*cases)[3], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(typed(cases[i][0], cases[i][1]), cases[i][2]) != 0)
            fail_msg("%s=%s gives %s", cases[i][0], cases[i][1], typed(cases[i][0], cases[i][1]));
}

CASE(filters_are_read_as_people_type_them)
{
    static const char *const cases[][3] = {{"CUOUT_BLOCK", " 3, 1 ", "3+1 1+1 0+1"},
                                           {"CUOUT_BLOCK", "(3,1,0)\r", "3+1 1+1 0+1"},
                                           {"CUOUT_BLOCK", "[ 2 - 5, *, 7..9 ]", "2+4 0+65536 7+3"},
                                           {"CUOUT_THREAD", "0", "0+1 0+1 0+1"},
                                           {"CUOUT_THREAD", "1000-", "1000+24 0+1 0+1"},
                                           {"CUOUT_THREAD", "ALL", "0+1024 0+1024 0+64"},
                                           {"CUOUT_THREAD", "1024", "refused"},
                                           {"CUOUT_THREAD", "5-2", "refused"},
                                           {"CUOUT_THREAD", "-1", "refused"},
                                           {"CUOUT_BLOCK", "3 1", "refused"},
                                           {"CUOUT_BLOCK", "1,2,3,4", "refused"},
                                           {"CUOUT_BLOCK", "1,,3", "refused"},
                                           {"CUOUT_BLOCK", "3,", "refused"},
                                           {"CUOUT_BLOCK", "()", "refused"},
                                           {"CUOUT_BLOCK", "3.1", "refused"},
                                           {"CUOUT_BLOCK", "99999999999999999999999", "refused"},
                                           {"CUOUT_LIMIT", "100", "100"},
                                           {"CUOUT_LIMIT", "10K", "10000"},
                                           {"CUOUT_LIMIT", "5 / S", "5/s"},
                                           {"CUOUT_LIMIT", "5 Per second", "5/s"},
                                           {"CUOUT_LIMIT", "None", "0"},
                                           {"CUOUT_LIMIT", "0", "refused"},
                                           {"CUOUT_LIMIT", "5/min", "refused"},
                                           {"CUOUT_LIMIT", "5/", "refused"},
                                           {"CUOUT_LIMIT", "1,000", "refused"},
                                           {"CUOUT_LEVEL", "WARN", "4"},
                                           {"CUOUT_LEVEL", "warning ", "4"},
                                           {"CUOUT_LEVEL", "Off", "6"},
                                           {"CUOUT_LEVEL", "3", "refused"},
                                           {"CUOUT_LEVEL", "wran", "refused"}};
    check(cases, COUNT(cases));
}

CASE(times_sizes_and_counts_are_too)
{
    static const char *const cases[][3] = {{"CUOUT_WORKERS", " 4 ", "4"},
                                           {"CUOUT_WORKERS", "256\r", "256"},
                                           {"CUOUT_TIMEOUT", "500 MS", "500"},
                                           {"CUOUT_TIMEOUT", "2 sec\r", "2000"},
                                           {"CUOUT_TIMEOUT", "1min", "60000"},
                                           {"CUOUT_TIMEOUT", " Forever\r", "-1"},
                                           {"CUOUT_WATCHDOG_WAIT", "2s", "2000"},
                                           {"CUOUT_WATCHDOG_WAIT", "forever", "-1"},
                                           {"CUOUT_BACKLOG", "1", "1"},
                                           {"CUOUT_BACKLOG", "256M", "268435456"},
                                           {"CUOUT_BACKLOG", "2 gib\r", "2147483648"},
                                           {"CUOUT_BACKLOG", "1024G", "1099511627776"},
                                           {"CUOUT_OVERFLOW", "wait", "0"},
                                           {"CUOUT_OVERFLOW", " Drop\r", "1"}};
    check(cases, COUNT(cases));
}

CASE(one_pair_of_quotes_around_a_value_is_dropped)
{
    static const char *const cases[][3] = {{"CUOUT_WORKERS", "\"4\"", "4"},
                                           {"CUOUT_TIMEOUT", " ' 2s '\r", "2000"},
                                           {"CUOUT_LEVEL", "\u201cwarn\u201d", "4"},
                                           {"CUOUT_LEVEL", "\"warn'", "refused"},
                                           {"CUOUT_LEVEL", "\"", "refused"},
                                           {"CUOUT_BLOCK", "\"(3,1)\"", "3+1 1+1 0+1"},
                                           {"CUOUT_BLOCK", "\"\"", "0+0 0+0 0+0"},
                                           {"CUOUT_OUTPUT", "\"my run.cuout\"", "my run.cuout"},
                                           {"CUOUT_OUTPUT", "\"it's.txt\"", "it's.txt"},
                                           {"CUOUT_OUTPUT", "a.txt\rCUOUT_SORT=1", "warned"},
                                           {"CUOUT_OUTPUT", "logs/none", "logs/none"},
                                           {"CUOUT_OUTPUT", "run #1.txt", "run #1.txt"},
                                           {"CUOUT_OUTPUT", "\"none\"", "refused"},
                                           {"CUOUT_OUTPUT", "'\"a.txt\"'", "warned"},
                                           {"CUOUT_OUTPUT", "\"./a.txt", "warned"},
                                           {"CUOUT_PREFIX", "'default'", CUOUT_DEFAULT_PREFIX},
                                           {"CUOUT_PREFIX", "\"none\"", ""},
                                           {"CUOUT_PREFIX", "\"    \"", "    "},
                                           {"CUOUT_PREFIX", "\" {line}: \" ", " {line}: "},
                                           {"CUOUT_PREFIX", "'\"{file}\" '", "\"{file}\" "},
                                           {"CUOUT_PREFIX", "\"{file}\",\"{line}\"", "\"{file}\",\"{line}\""}};
    check(cases, COUNT(cases));
}

CASE(a_prefix_that_is_nearly_default_gets_a_warning)
{
    static const char *const cases[][3] = {{"CUOUT_PREFIX", "defualt", "warned"},
                                           {"CUOUT_PREFIX", "Default.", "warned"},
                                           {"CUOUT_PREFIX", "\"default", "warned"},
                                           {"CUOUT_PREFIX", "default # for now", "warned"},
                                           {"CUOUT_PREFIX", "\"default\" # for now", "warned"},
                                           {"CUOUT_PREFIX", "default: ", "default: "},
                                           {"CUOUT_PREFIX", "default {line}:", "default {line}:"},
                                           {"CUOUT_PREFIX", "fault:", "fault:"}};
    check(cases, COUNT(cases));
}
