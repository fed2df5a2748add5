/* Checks the program's configuration and options, and fills their gaps from CUOUT_ variables and the defaults. */
#include "runtime/settings.h"

#include "ring/ring.h"
#include "runtime/words.h"

#include <limits.h>
#include <stdlib.h>

#define KIB ((uint64_t)1 << 10)
#define MIB (KIB << 10)
#define GIB (MIB << 10)

enum { CALLBACK_TIMEOUT_MS = 10000, WATCHDOG_WAIT_MS = 500, MOST_DEFAULT_WORKERS = 12 };

static const struct unit_word sizes[] = {{"", 1},     {"B", 1},     {"K", KIB}, {"KB", KIB}, {"KiB", KIB}, {"M", MIB},
                                         {"MB", MIB}, {"MiB", MIB}, {"G", GIB}, {"GB", GIB}, {"GiB", GIB}, {NULL, 0}};
static const struct unit_word times[] = {{"ms", 1}, {"s", 1000}, {"sec", 1000}, {"min", 60000}, {NULL, 0}};
static const struct unit_word counts[] = {{"", 1}, {NULL, 0}};

enum { RING_SIZE, WORKERS, WATCHDOG_WAIT, TIMEOUT, BACKLOG, OVERFLOW_POLICY, OUTPUT, VARIABLES };

static const struct variable {
    const char *name, *accepts;
    const struct unit_word *units;
    uint64_t least, most;
} variables[VARIABLES] = {
    [RING_SIZE] = {"CUOUT_RING_SIZE", "a size from 64K to 1G, such as 64M", sizes, CUO_RING_MIN_BYTES,
                   CUO_RING_MAX_BYTES},
    [WORKERS] = {"CUOUT_WORKERS", "a number from 1 to 256", counts, 1, CUO_MOST_WORKERS},
    [WATCHDOG_WAIT] = {"CUOUT_WATCHDOG_WAIT", "a time with its unit, such as 500ms or 2s, or forever", times, 1,
                       INT_MAX},
    [TIMEOUT] = {"CUOUT_TIMEOUT", "a time with its unit, such as 500ms or 10s, or forever", times, 1, INT_MAX},
    [BACKLOG] = {"CUOUT_BACKLOG", "a size from 1 to 1024G, such as 256M", sizes, 1, 1024 * GIB},
    [OVERFLOW_POLICY] = {"CUOUT_OVERFLOW", "wait or drop", NULL, 0, 0},
    [OUTPUT] = {"CUOUT_OUTPUT", "stdout, stderr or a path (a file with a name so like those needs ./ before it)", NULL,
                0, 0},
};

static struct span value_of(int which)
{
    const char *text = getenv(variables[which].name);
    return cuo_trim(text ? text : "");
}

static int refuse(int which)
{
    struct span text = value_of(which);
    return cuo_fail(CUOUT_ERR_INVALID, "%s is \"%.*s\"; it takes %s", variables[which].name,
                    text.size < 200 ? (int)text.size : 200, text.bytes, variables[which].accepts);
}

/* Zero where the variable is unset or empty, and CUOUT_FOREVER for a time that has no end. */
static int read_amount(int which, int64_t *value)
{
    const struct variable *variable = &variables[which];
    struct span text = value_of(which);
    uint64_t amount = 0;
    if (variable->units == times && cuo_is_word(text, "forever"))
        amount = (uint64_t)CUOUT_FOREVER;
    else if (text.size &&
             (!cuo_read_amount(text, variable->units, &amount) || amount < variable->least || amount > variable->most))
        return refuse(which);
    *value = (int64_t)amount;
    return CUOUT_OK;
}

static int read_output(struct settings *settings)
{
    struct span text = value_of(OUTPUT);
    if (!text.size || cuo_is_word(text, "stdout") || cuo_is_word(text, "-")) {
        settings->stream = stdout;
    } else if (cuo_is_word(text, "stderr")) {
        settings->stream = stderr;
    } else if (text.size >= sizeof settings->path) {
        return cuo_fail(CUOUT_ERR_INVALID, "CUOUT_OUTPUT is %zu bytes long, which is more than a path can be",
                        text.size);
    } else {
        memcpy(settings->path, text.bytes, text.size);
        if (!strpbrk(settings->path, "./") && (cuo_is_near(text, "stdout") || cuo_is_near(text, "stderr")))
            return refuse(OUTPUT);
    }
    return CUOUT_OK;
}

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

int cuo_policy_read(struct policy *policy, const cuout_options *options, bool program_can_block)
{
    cuout_options own;
    int status = copy_sized(&own, sizeof own, options, CUO_SIZE_THROUGH(cuout_options, memory_bytes), "cuout_options",
                            "CUOUT_OPTIONS_INIT");
    if (status)
        return status;
    if (own.overflow != CUOUT_WAIT && own.overflow != CUOUT_DROP)
        return cuo_fail(CUOUT_ERR_INVALID, "overflow is %d; it takes CUOUT_WAIT or CUOUT_DROP", own.overflow);
    if (own.timeout_ms < CUOUT_FOREVER)
        return cuo_fail(CUOUT_ERR_INVALID, "timeout_ms is %d; it takes milliseconds or CUOUT_FOREVER", own.timeout_ms);
    *policy =
        (struct policy){.drops = own.overflow == CUOUT_DROP,
                        .timeout = duration(own.timeout_ms, program_can_block ? CALLBACK_TIMEOUT_MS : CUOUT_FOREVER),
                        .backlog_bytes = own.backlog_bytes ? own.backlog_bytes : 32 * MIB,
                        .memory_bytes = own.memory_bytes ? own.memory_bytes : GIB};
    return CUOUT_OK;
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
    int64_t amounts[BACKLOG + 1];
    int status = read_config(&own, config);
    for (int which = 0; !status && which <= BACKLOG; which++)
        status = read_amount(which, &amounts[which]);
    if (status)
        return status;
    struct span overflow = value_of(OVERFLOW_POLICY);
    if (overflow.size && !cuo_is_word(overflow, "wait") && !cuo_is_word(overflow, "drop"))
        return refuse(OVERFLOW_POLICY);

    *settings = (struct settings){
        .ring_bytes = CUO_RING_MIN_BYTES,
        .workers = own.workers        ? own.workers
                   : amounts[WORKERS] ? (int)amounts[WORKERS]
                                      : default_workers(),
        .watchdog_wait =
            duration(own.watchdog_wait_ms ? own.watchdog_wait_ms : (int)amounts[WATCHDOG_WAIT], WATCHDOG_WAIT_MS),
        .on_error = own.on_error,
        .on_error_user = own.on_error_user};
    size_t wanted = own.ring_bytes ? own.ring_bytes : amounts[RING_SIZE] ? (size_t)amounts[RING_SIZE] : 16 * MIB;
    while (settings->ring_bytes < wanted)
        settings->ring_bytes *= 2;

    cuout_options options = CUOUT_OPTIONS_INIT;
    options.overflow = cuo_is_word(overflow, "drop") ? CUOUT_DROP : CUOUT_WAIT;
    options.timeout_ms = (int)amounts[TIMEOUT];
    options.backlog_bytes = (size_t)amounts[BACKLOG];
    status = cuo_policy_read(&settings->policy, &options, false);
    return status ? status : read_output(settings);
}

bool cuo_find_misspelt_variable(size_t *index)
{
    for (char **environment = cuo_environment(); environment && environment[*index];) {
        const char *entry = environment[(*index)++], *meant = NULL;
        struct span name = {entry, strcspn(entry, "=")};
        for (int which = 0; which < VARIABLES; which++) {
            const char *known = variables[which].name;
            if (strlen(known) == name.size && !memcmp(known, entry, name.size)) {
                meant = NULL;
                break;
            }
            meant = cuo_is_near(name, known) ? known : meant;
        }
        if (meant) {
            cuo_set_error("%.*s is set, and means nothing to cuout; did you mean %s?", (int)name.size, entry, meant);
            return true;
        }
    }
    return false;
}
