/* Keeps each call site once, by its contents. */
#include "decode/site.h"

#include "os/os.h"

enum { BUCKETS = 4096 };

/*
 * Every call from host code looks its site up, so this table takes no lock, unlike a struct hash_table: sites are only
 * ever added, at a bucket's front. A site's address would not do as its key, since a library can be unloaded.
 */
static struct site *buckets[BUCKETS];
static size_t all_bytes; /* atomic */

const struct site cuo_newer_site = {0};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static struct site **bucket_of(const cuout_detail_site *wire)
{
    uint32_t hash = (uint32_t)wire->line;
    for (const char *c = or_empty(wire->format); *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    return &buckets[hash % BUCKETS];
}

static bool matches(const struct site *site, const cuout_detail_site *wire, const char *function)
{
    const cuout_detail_site *own = &site->wire;
    return own->line == wire->line && own->flags == wire->flags && !strcmp(own->types, wire->types) &&
           !strcmp(own->format, or_empty(wire->format)) && !strcmp(own->file, or_empty(wire->file)) &&
           !strcmp(own->expression, or_empty(wire->expression)) && !strcmp(site->function, or_empty(function));
}

static void destroy(struct site *site)
{
    if (site)
        cuo_format_free(&site->format);
    free(site);
}

static struct site *create(const cuout_detail_site *wire, const char *function)
{
    const char *strings[] = {or_empty(wire->format), or_empty(wire->file), or_empty(wire->expression),
                             or_empty(function)};
    enum { STRINGS = sizeof strings / sizeof *strings };
    size_t bytes = 0;
    for (int i = 0; i < STRINGS; i++)
        bytes += strlen(strings[i]) + 1;
    struct site *site = calloc(1, sizeof *site + bytes);
    if (!site)
        return NULL;
    site->wire = *wire;
    site->wire.state = site->wire.once_ring_id = 0;
    const char **copies[] = {&site->wire.format, &site->wire.file, &site->wire.expression, &site->function};
    char *end = site->strings;
    for (int i = 0; i < STRINGS; i++) {
        size_t size = strlen(strings[i]) + 1;
        *copies[i] = memcpy(end, strings[i], size);
        end += size;
    }
    for (int i = 0; i < CUO_HOST_RINGS; i++)
        site->for_host[i] = site->wire;
    site->layout = cuout_lay_out(wire->types);
    cuo_find_columns(wire->types, site->columns);
    if (wire->flags & CUOUT_DETAIL_SITE_RUN_FORMAT ||
        cuo_format_parse(&site->format, site->wire.format, site->columns + cuout_leading_values(wire->flags)))
        return site;
    destroy(site);
    return NULL;
}

struct site *cuo_site_find(const cuout_detail_site *wire, const char *function)
{
    struct site **bucket = bucket_of(wire), *first = cuo_load(bucket), *fresh = NULL;
    do {
        for (struct site *site = first; site; site = site->next) {
            if (matches(site, wire, function)) {
                destroy(fresh);
                return site;
            }
        }
        if (!fresh && !(fresh = create(wire, function)))
            return NULL;
        fresh->next = first;
    } while (!cuo_compare_and_swap(bucket, &first, fresh));
    cuo_add(&all_bytes, sizeof *fresh + (size_t)(fresh->function - fresh->strings) + strlen(fresh->function) +
                            fresh->format.steps.capacity + fresh->format.text.capacity);
    return fresh;
}

size_t cuo_sites_bytes(void)
{
    return cuo_load(&all_bytes);
}

/*
 * Checks the rules that every release keeps for a definition: its type letters are printable, a record has no other
 * flag that this release knows, and the leading values are of the types that the flags say.
 */
static bool is_well_formed(const char *types, uint32_t flags)
{
    for (const char *type = types; *type; type++)
        if (*type <= ' ' || *type > '~')
            return false;
    if ((flags & CUOUT_DETAIL_SITE_FLAGS) > CUOUT_DETAIL_SITE_RECORD)
        return false;
    if (flags & CUOUT_DETAIL_SITE_LOCATED) {
        if (types[0] != CUOUT_DETAIL_TYPE_STRING || types[1] != CUOUT_DETAIL_TYPE_I32)
            return false;
        types += 2;
    }
    return !(flags & CUOUT_DETAIL_SITE_RUN_FORMAT) || types[0] == CUOUT_DETAIL_TYPE_STRING;
}

static bool is_newer(const char *types, uint32_t flags)
{
    for (const char *type = types; *type; type++)
        if (!cuo_is_scalar(*type) && !cuo_element_type(*type))
            return true;
    return flags > CUOUT_DETAIL_SITE_FLAGS || strlen(types) > CUOUT_DETAIL_MAX_VALUES;
}

const struct site *cuo_site_define(const char *const strings[CUOUT_DEFINE_NUMBERS], int line, uint32_t flags)
{
    const char *types = strings[CUOUT_DEFINE_TYPES];
    cuout_detail_site wire = {.format = strings[CUOUT_DEFINE_FORMAT],
                              .file = strings[CUOUT_DEFINE_FILE],
                              .expression = strings[CUOUT_DEFINE_EXPRESSION],
                              .line = line,
                              .flags = flags};
    if (!is_well_formed(types, flags))
        return NULL;
    if (is_newer(types, flags))
        return &cuo_newer_site;
    memcpy(wire.types, types, strlen(types) + 1);
    return cuo_site_find(&wire, strings[CUOUT_DEFINE_FUNCTION]);
}
