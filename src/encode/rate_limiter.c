/* Counts a site's messages against a limit, and writes the summary of what was held back. */
#include "encode/rate_limiter.h"

#include "decode/row.h"
#include "util/escape.h"

#include <stddef.h>

#define SHAPE ((struct hash_shape){sizeof(struct rate_limiter), sizeof(struct limiter_key)})
_Static_assert(offsetof(struct rate_limiter, key) == 0, "a hash table's entry starts with its key");

enum {
    MAX_FORMATS = 64,       /* of one site; a program can make formats without end, so the rest share a limiter */
    MAX_LATER_LAUNCHES = 8, /* see `later_launches` */
    MAX_FILE_BYTES = 400,
    MAX_FORMAT_BYTES = 60
};

static bool is_located(const struct site *site)
{
    return site->wire.flags & CUOUT_DETAIL_SITE_LOCATED;
}

struct rate_limiter *cuo_limiter_at(const struct rate_limiters *limiters, size_t number)
{
    return cuo_hash_at(&limiters->all, SHAPE, number);
}

static uint32_t number_of(const struct rate_limiters *limiters, const struct rate_limiter *limiter)
{
    return (uint32_t)(limiter - cuo_limiter_at(limiters, 0));
}

struct rate_limiter *cuo_limiter_find(const struct rate_limiters *limiters, const struct site *site,
                                      uint64_t caller_hash)
{
    struct rate_limiter *own = cuo_hash_find(&limiters->all, SHAPE, &(struct limiter_key){site->family, caller_hash});
    if (own || !caller_hash)
        return own;
    struct rate_limiter *shared = cuo_hash_find(&limiters->all, SHAPE, &(struct limiter_key){site->family, 0});
    return shared && shared->formats == MAX_FORMATS ? shared : NULL;
}

static struct rate_limiter *add(struct rate_limiters *limiters, const struct site *site, uint64_t caller_hash)
{
    if (caller_hash && !is_located(site)) {
        struct rate_limiter *shared = cuo_limiter_find(limiters, site, 0);
        if (!shared && !(shared = cuo_hash_add(&limiters->all, SHAPE, &(struct limiter_key){site->family, 0})))
            return NULL;
        shared->formats++;
    }
    return cuo_hash_add(&limiters->all, SHAPE, &(struct limiter_key){site->family, caller_hash});
}

struct rate_limiter *cuo_limiter_of(struct rate_limiters *limiters, const struct message_group *group,
                                    uint64_t caller_hash)
{
    struct rate_limiter *limiter = cuo_limiter_find(limiters, group->site, caller_hash);
    limiter = limiter ? limiter : add(limiters, group->site, caller_hash);
    if (limiter) {
        limiter->last = cuo_origin_of(group);
        limiter->last.lanes = 0x80000000u >> __builtin_clz(group->lanes & ~group->skipped);
        limiter->last.is_summary = true;
    }
    return limiter;
}

void cuo_limiter_hold(struct rate_limiters *limiters, struct rate_limiter *limiter, uint64_t count)
{
    bool is_failure = cuo_is_failure(limiter->key.site);
    uint32_t number = number_of(limiters, limiter);
    limiter->held += count;
    if (!limiter->is_listed && limiter->held && (is_failure || limiter->held >= limiter->summarised))
        limiter->is_listed =
            cuo_buffer_append(is_failure ? &limiters->failing : &limiters->doubled, &number, sizeof number);
}

static void restart(struct rate_limiter *limiter)
{
    limiter->shown = limiter->later_launches = 0;
    cuo_kernel_set_clear(&limiter->kernels);
}

void cuo_limiters_restart(struct rate_limiters *limiters)
{
    struct rate_limiter *limiter;
    for (size_t i = 0; (limiter = cuo_limiter_at(limiters, i)); i++) {
        restart(limiter);
        limiter->summarised = 0;
        cuo_limiter_hold(limiters, limiter, 0);
    }
}

/* Returns true if the limiter's latest message is shown although the limit is used up. */
static bool makes_exception(struct rate_limiter *limiter, bool is_new_kernel)
{
    if (limiter->last.launch == limiter->shown_launch && limiter->last.ring_id == limiter->shown_ring_id)
        return false;
    if (is_new_kernel)
        return true;
    /* Two kernels can give the same clues, and a failure is worth a few more lines to find that out. */
    if (!cuo_is_failure(limiter->key.site) || limiter->later_launches == MAX_LATER_LAUNCHES)
        return false;
    limiter->later_launches++;
    return true;
}

/* Returns how many of the limiter's `count` latest messages are shown, and holds back the rest. */
static uint32_t admit(struct rate_limiters *limiters, struct rate_limiter *limiter, struct rate rate, uint32_t count,
                      const struct kernel_clues *sender)
{
    bool is_next_second = rate.limit >> 32 && limiter->last.time >= limiter->shown_since + rate.second;
    if (is_next_second || (cuo_is_failure(limiter->key.site) && limiter->flushes != limiters->flushes)) {
        restart(limiter);
        limiter->shown_since = limiter->last.time;
        limiter->flushes = limiters->flushes;
    }
    bool is_new_kernel =
        cuo_kernel_set_add(&limiter->kernels, &limiters->clues, number_of(limiters, limiter), &limiter->last, sender);
    uint64_t room = (uint32_t)rate.limit - limiter->shown;
    uint32_t shown = count < room ? count : (uint32_t)room;
    limiter->shown += shown;
    if (!room)
        shown = makes_exception(limiter, is_new_kernel);
    if (shown) {
        limiter->shown_launch = limiter->last.launch;
        limiter->shown_ring_id = limiter->last.ring_id;
    }
    cuo_limiter_hold(limiters, limiter, count - shown);
    return shown;
}

/* Returns the limiter of the caller whose file and line, or format, start `row`. Returns NULL with no memory. */
static struct rate_limiter *limiter_of_row(struct rate_limiters *limiters, struct row *row)
{
    const struct site *site = row->group->site;
    struct span text = {NULL, 0}; /* which it stays if the row was overwritten; the renderer reports that */
    int line = 0;
    cuo_string_in(row, site->columns[0], &text);
    if (is_located(site))
        memcpy(&line, cuo_value_in(row, site->columns[1]), sizeof line);
    uint64_t hash = cuout_caller_hash_seed((uint32_t)line);
    for (size_t i = 0; i < text.size; i++)
        hash = cuout_caller_hash_add(hash, text.bytes[i]);

    struct rate_limiter *limiter = cuo_limiter_of(limiters, row->group, hash);
    size_t size = text.size < MAX_FILE_BYTES ? text.size : MAX_FILE_BYTES;
    if (limiter && limiter->key.caller_hash && !limiter->caller && (limiter->caller = calloc(size + 1, 1))) {
        memcpy(limiter->caller, size ? text.bytes : "", size);
        limiter->caller_line = line;
    }
    return limiter;
}

/* Admits a wrapper's messages one by one, since each lane can have another caller. */
static void admit_each(struct rate_limiters *limiters, struct rate rate, struct message_group *group,
                       const struct kernel_clues *sender)
{
    struct row row = cuo_first_row(group, 1);
    for (uint32_t lanes = group->lanes, left = group->count; left; lanes &= lanes - 1, cuo_next_row(&row)) {
        uint32_t lane = lanes & -lanes;
        if (group->skipped & lane)
            continue;
        left--;
        struct rate_limiter *limiter = limiter_of_row(limiters, &row);
        if (!limiter)
            continue;
        limiter->last.lanes = lane;
        if (!admit(limiters, limiter, rate, 1, sender)) {
            group->skipped |= lane;
            group->count--;
        }
    }
}

uint32_t cuo_limiters_admit(struct rate_limiters *limiters, struct rate rate, struct message_group *group,
                            const struct kernel_clues *sender)
{
    uint32_t before = group->count;
    struct rate_limiter *limiter;
    if (cuout_leading_values(group->site->wire.flags))
        admit_each(limiters, rate, group, sender);
    else if ((limiter = cuo_limiter_of(limiters, group, 0)))
        group->count = admit(limiters, limiter, rate, before, sender);
    return before - group->count;
}

/* Writes the start of `format` in quotes and on one line, then ": ". Returns how many bytes that is. */
static int quote_format(const char *format, char *to)
{
    char *at = to;
    *at++ = '"';
    size_t i = 0;
    for (; format[i] && i < MAX_FORMAT_BYTES; i++) {
        bool is_plain = format[i] >= ' ' && format[i] <= '~', has_letter = format[i] == '\n' || format[i] == '\t';
        if (has_letter)
            *at++ = '\\';
        *at++ = (char)(is_plain ? format[i] : !has_letter ? '?' : format[i] == '\n' ? 'n' : 't');
    }
    return (int)(at - to) + snprintf(at, sizeof "...\": ", "%s\": ", format[i] ? "..." : "");
}

/* Returns the origin of a limiter's summary. If the caller passed a file and line, the origin has those. */
static struct origin origin_of_summary(const struct rate_limiter *limiter)
{
    struct origin origin = limiter->last;
    if (limiter->caller && is_located(origin.site)) {
        cuout_detail_site place = {.file = limiter->caller, .line = limiter->caller_line};
        const struct site *site = cuo_site_find(&place, origin.site->function);
        origin.site = site ? site : origin.site;
        origin.line = origin.site->wire.line;
    }
    return origin;
}

struct origin cuo_limiter_summarise(struct rate_limiter *limiter, char line[CUO_SUMMARY_BYTES])
{
    struct origin origin = origin_of_summary(limiter);
    const struct site *site = origin.site;
    bool traps = site->wire.flags & CUOUT_DETAIL_SITE_ASSERT;
    const char *least = traps || limiter->inexact ? "at least " : "", *plural = limiter->held == 1 ? "" : "s";
    unsigned long long held = limiter->held;
    char file[MAX_FILE_BYTES + 1];
    cuo_escape(file, sizeof file, site->wire.file);
    int start = *file ? snprintf(line, CUO_SUMMARY_BYTES, "%s:%d: ", file, site->wire.line) : 0;
    start += snprintf(line + start, CUO_SUMMARY_BYTES - (size_t)start, "%.100s%s", site->function,
                      *site->function ? ": " : "");
    if (limiter->caller && !is_located(limiter->key.site))
        start += quote_format(limiter->caller, line + start);
    if (cuo_is_failure(site))
        snprintf(line + start, CUO_SUMMARY_BYTES - (size_t)start, "%s `%.400s` failed %s%llu more time%s\n",
                 traps ? "assertion" : "check", site->wire.expression, least, held, plural);
    else
        snprintf(line + start, CUO_SUMMARY_BYTES - (size_t)start, "the limit held back %s%llu more message%s\n", least,
                 held, plural);
    limiter->summarised += held;
    limiter->held = limiter->held_at_last_scan = 0;
    limiter->busy_scans = 0;
    return origin;
}

void cuo_limiters_free(struct rate_limiters *limiters)
{
    struct rate_limiter *limiter;
    for (size_t i = 0; (limiter = cuo_limiter_at(limiters, i)); i++)
        free(limiter->caller);
    cuo_hash_free(&limiters->all);
    cuo_hash_free(&limiters->clues);
    cuo_buffer_free(&limiters->failing);
    cuo_buffer_free(&limiters->doubled);
}
