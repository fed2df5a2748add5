/* Keeps each call site once, by its contents. */
#include "decode/site.h"

#include "decode/braces_as_printf.h"
#include "os/os.h"

enum { BUCKETS = 4096 };

/*
 * Every call from host code looks its site up, so this table takes no lock, unlike a struct hash_table: sites are only
 * ever added. Each bucket is a tree in which the next digit of the hash chooses a child, so a search stays short
 * however many sites there are. A site's address would not do as its key, since a library can be unloaded.
 */
static struct site *buckets[BUCKETS];
static size_t all_bytes; /* atomic */

const struct site cuo_newer_site = {0};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

static uint64_t hash_of(const cuout_detail_site *wire, const char *function)
{
    const char *strings[] = {or_empty(wire->format), or_empty(wire->file), or_empty(wire->expression),
                             or_empty(function), wire->types};
    uint64_t hash = (uint32_t)wire->line, word;
    for (size_t i = 0; i < sizeof strings / sizeof *strings; i++) {
        const char *at = strings[i], *end = at + strlen(at);
        for (; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
            memcpy(&word, at, sizeof word);
            hash = mix(hash, word);
        }
        for (word = 0; at < end; at++)
            word = word << 8 | (unsigned char)*at;
        hash = mix(mix(hash, 0), word);
    }
    return hash;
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
    if (site) {
        cuo_format_free(&site->format);
        cuo_braces_free(site->braces);
    }
    free(site);
}

/* Parses the site's own format, if it has one. Returns false if there is no memory. */
static bool parse(struct site *site)
{
    const struct column *arguments = site->columns + cuout_leading_values(site->wire.flags);
    if (site->wire.flags & CUOUT_DETAIL_SITE_RUN_FORMAT)
        return true;
    if (!(site->wire.flags & CUOUT_DETAIL_SITE_BRACES))
        return cuo_format_parse(&site->format, site->wire.format, arguments);
    if (!(site->braces = cuo_braces_parse(&site->wire)) ||
        !cuo_braces_as_printf(&site->format, site->braces, arguments))
        return false;
    site->value_names = site->braces->names.names;
    site->layout.scan = 0;
    for (size_t i = 0; arguments[i].type; i++)
        site->format.texts |= (__uint128_t)(arguments[i].type == CUOUT_DETAIL_TYPE_STRING) << i;
    return true;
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
    const char *types = cuo_is_record(site) ? "" : wire->types; /* a record's frame is not checked against any types */
    site->layout = cuout_lay_out(types);
    site->argument_count = (uint8_t)(strlen(types) - cuout_leading_values(wire->flags));
    cuo_find_columns(types, site->columns);
    if (parse(site))
        return site;
    destroy(site);
    return NULL;
}

/* Returns the site with these contents, or NULL. `*place` is then where the site would go. */
static struct site *search(uint64_t hash, const cuout_detail_site *wire, const char *function, struct site ***place)
{
    struct site *site;
    *place = &buckets[hash % BUCKETS];
    for (uint64_t digits = hash / BUCKETS; (site = cuo_load(*place)); digits /= CUO_SITE_CHILDREN) {
        if (site->hash == hash && matches(site, wire, function))
            break;
        *place = &site->children[digits % CUO_SITE_CHILDREN];
    }
    return site;
}

/* Returns the site with these contents, adding it if need be. A NULL `family` makes a new site its own. */
static struct site *find_or_add(const cuout_detail_site *wire, const char *function, struct site *family)
{
    struct site *fresh = create(wire, function), *found, **place;
    if (!fresh)
        return NULL;
    fresh->hash = hash_of(wire, function);
    fresh->family = family ? family : fresh;
    do {
        if ((found = search(fresh->hash, wire, function, &place))) {
            destroy(fresh);
            return found;
        }
    } while (!cuo_compare_and_swap(place, &found, fresh));
    cuo_add(&all_bytes, sizeof *fresh + (size_t)(fresh->function - fresh->strings) + strlen(fresh->function) +
                            fresh->format.steps.capacity + fresh->format.text.capacity +
                            cuo_braces_bytes(fresh->braces));
    return fresh;
}

struct site *cuo_site_find(const cuout_detail_site *wire, const char *function)
{
    struct site **place, *site = search(hash_of(wire, function), wire, function, &place);
    if (site)
        return site;
    cuout_detail_site with_strings = *wire;
    for (char *type = with_strings.types; (type = strchr(type, CUOUT_DETAIL_TYPE_POINTER));)
        *type = CUOUT_DETAIL_TYPE_STRING;
    struct site *family = find_or_add(&with_strings, function, NULL);
    return family && strchr(wire->types, CUOUT_DETAIL_TYPE_POINTER) ? find_or_add(wire, function, family) : family;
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
    if (flags & CUOUT_DETAIL_SITE_RECORD && (flags & CUOUT_DETAIL_SITE_FLAGS) != CUOUT_DETAIL_SITE_RECORD)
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
    if (flags & CUOUT_DETAIL_SITE_BRACES && flags & CUOUT_DETAIL_SITE_RUN_FORMAT)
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
    /* The drop-in renames every function that is called printf, the program's own too. */
    const char *function = or_empty(strings[CUOUT_DEFINE_FUNCTION]);
    return cuo_site_find(&wire, strcmp(function, "cuout_detail_printf") ? function : "printf");
}
