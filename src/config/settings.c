/* Checks the program's configuration and options, and fills their gaps from CUOUT_ variables and the defaults. */
#include "config/settings.h"

#include "config/rule.h"
#include "config/variables.h"
#include "os/job.h"
#include "ring/ring.h"
#include "util/words.h"

#define MIB ((size_t)1 << 20)
#define GIB (MIB << 10)

enum { CALLBACK_TIMEOUT_MS = 10000, WATCHDOG_WAIT_MS = 500, MOST_DEFAULT_WORKERS = 12 };

int cuo_check_size(size_t given, size_t least, const char *type, const char *initialiser)
{
    if (given < least || given > 4096)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s has a struct_size of %zu; start it from %s", type, given,
                        initialiser);
    return CUOUT_OK;
}

static int copy_sized(void *to, size_t size, const void *from, size_t least, const char *type, const char *initialiser)
{
    memset(to, 0, size);
    if (!from)
        return CUOUT_OK;
    size_t given = *(const size_t *)from;
    int status = cuo_check_size(given, least, type, initialiser);
    if (status)
        return status;
    for (size_t i = size; i < given; i++)
        if (((const char *)from)[i])
            return cuo_fail(CUOUT_ERR_INVALID, "the %s sets a field that this libcuout is too old to know", type);
    memcpy(to, from, given < size ? given : size);
    return CUOUT_OK;
}

static uint64_t duration(int milliseconds, int otherwise)
{
    milliseconds = milliseconds ? milliseconds : otherwise;
    return milliseconds < 0 ? CUO_NEVER : (uint64_t)milliseconds * CUO_MS;
}

static bool has_suffix(const char *path, const char *suffix)
{
    size_t size = strlen(suffix);
    return path && strlen(path) >= size && cuo_is_word((struct span){path + strlen(path) - size, size}, suffix);
}

static int read_style(struct policy *policy, const cuout_options *own, const char *path)
{
    if (own->format < CUOUT_BY_NAME || own->format > CUOUT_CAPTURE)
        return cuo_fail(CUOUT_ERR_INVALID,
                        "format is %d; it takes CUOUT_BY_NAME, CUOUT_TEXT, CUOUT_JSONL or CUOUT_CAPTURE", own->format);
    if (own->color < CUOUT_COLOR_AUTO || own->color > CUOUT_COLOR_ALWAYS)
        return cuo_fail(CUOUT_ERR_INVALID, "color is %d; it takes CUOUT_COLOR_AUTO, _NEVER or _ALWAYS", own->color);
    if (own->sort_bytes > CUO_MOST_SORT_BYTES)
        return cuo_fail(CUOUT_ERR_INVALID, "sort_bytes is %zu; it takes up to 512 GiB", own->sort_bytes);
    policy->color = own->color;
    policy->style = (struct style){.json = own->format == CUOUT_JSONL || (!own->format && has_suffix(path, ".jsonl")),
                                   .joins = own->whole_lines,
                                   .sorts = own->sorted,
                                   .budget = own->sort_bytes ? own->sort_bytes : GIB};
    policy->captures = own->format == CUOUT_CAPTURE || (!own->format && has_suffix(path, ".cuout"));
    if (own->record_bytes && policy->style.json)
        return cuo_fail(CUOUT_ERR_INVALID, "record_bytes is for raw records, and this output is JSON Lines");
    return own->prefix
               ? cuo_prefix_parse(&policy->style.prefix, (struct span){own->prefix, strlen(own->prefix)}, "the prefix")
               : CUOUT_OK;
}

int cuo_policy_read(struct policy *policy, const cuout_options *options, bool program_can_block, const char *path)
{
    cuout_options own;
    int status = copy_sized(&own, sizeof own, options, CUO_SIZE_THROUGH(cuout_options, sort_bytes), "cuout_options",
                            "CUOUT_OPTIONS_INIT");
    if (status)
        return status;
    if (own.overflow != CUOUT_WAIT && own.overflow != CUOUT_DROP)
        return cuo_fail(CUOUT_ERR_INVALID, "overflow is %d; it takes CUOUT_WAIT or CUOUT_DROP", own.overflow);
    if (own.timeout_ms < CUOUT_FOREVER)
        return cuo_fail(CUOUT_ERR_INVALID, "timeout_ms is %d; it takes milliseconds or CUOUT_FOREVER", own.timeout_ms);
    *policy =
        (struct policy){.drops = own.overflow == CUOUT_DROP,
                        .appends = own.append,
                        .timeout = duration(own.timeout_ms, program_can_block ? CALLBACK_TIMEOUT_MS : CUOUT_FOREVER),
                        .backlog_bytes = own.backlog_bytes ? own.backlog_bytes : 32 * MIB,
                        .memory_bytes = own.memory_bytes ? own.memory_bytes : GIB,
                        .record_bytes = own.record_bytes};
    status = cuo_rule_make(&policy->rule, &own);
    if (!status && !(status = read_style(policy, &own, path)) && policy->captures)
        policy->style = (struct style){0}; /* whoever reads the file chooses */
    return status;
}

static int read_config(cuout_config *own, const cuout_config *config)
{
    int status = copy_sized(own, sizeof *own, config, CUO_SIZE_THROUGH(cuout_config, on_error_user), "cuout_config",
                            "CUOUT_CONFIG_INIT");
    if (status)
        return status;
    if (own->ring_bytes && (own->ring_bytes < CUO_RING_MIN_BYTES || own->ring_bytes > CUO_RING_MAX_BYTES))
        return cuo_fail(CUOUT_ERR_INVALID,
                        "ring_bytes is %zu; it takes 64 KiB to 1 GiB. A ring need not hold all the text, since a full "
                        "one makes the kernel wait",
                        own->ring_bytes);
    if (own->workers < 0 || own->workers > CUO_MOST_WORKERS)
        return cuo_fail(CUOUT_ERR_INVALID, "workers is %d; it takes 1 to 256", own->workers);
    if (own->watchdog_wait_ms < CUOUT_FOREVER)
        return cuo_fail(CUOUT_ERR_INVALID, "watchdog_wait_ms is %d; it takes milliseconds or CUOUT_FOREVER",
                        own->watchdog_wait_ms);
    return CUOUT_OK;
}

int cuo_config_check(const cuout_config *config)
{
    cuout_config own;
    return read_config(&own, config);
}

static int default_workers(void)
{
    int spare = cuo_core_count() - 2; /* the drain and the program's own thread need a core each */
    return spare < 1 ? 1 : spare > MOST_DEFAULT_WORKERS ? MOST_DEFAULT_WORKERS : spare;
}

int cuo_settings_read(struct settings *settings, const cuout_config *config)
{
    cuout_config own;
    struct parsed_options parsed;
    int status = read_config(&own, config);
    if (status || (status = cuo_variables_read(&parsed)))
        return status;
    *settings = (struct settings){
        .ring_bytes = CUO_RING_MIN_BYTES,
        .workers = own.workers             ? own.workers
                   : parsed.config.workers ? parsed.config.workers
                                           : default_workers(),
        .watchdog_wait =
            duration(own.watchdog_wait_ms ? own.watchdog_wait_ms : parsed.config.watchdog_wait_ms, WATCHDOG_WAIT_MS),
        .rank = cuo_rank(),
        .on_error = own.on_error,
        .on_error_user = own.on_error_user,
        .to_debugger = parsed.to_debugger,
        .stream = parsed.stream};
    size_t wanted = own.ring_bytes ? own.ring_bytes : parsed.config.ring_bytes ? parsed.config.ring_bytes : 16 * MIB;
    while (settings->ring_bytes < wanted)
        settings->ring_bytes *= 2;
    memcpy(settings->path, parsed.path, sizeof parsed.path);
    return cuo_policy_read(&settings->policy, &parsed.options, false, settings->path);
}
