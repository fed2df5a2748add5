/* Counts and times the spans of each site, and lists the warps that are inside a span at the end. */
#include "span_stats.h"

#include "complain.h"
#include "show.h"
#include "spans.h"
#include "table.h"

struct site_stats {
    const struct timeline_label *label;
    size_t finished, unfinished;
    uint64_t *durations; /* of the finished spans */
    size_t filled;
    double time, lives;  /* during which a warp was inside one of its spans, and of those warps in all */
    size_t visit;        /* the latest that ran it, from 1 */
    uint64_t covered_to; /* where that visit's spans of it have reached */
};

/* A warp's latest unfinished span. */
struct stuck {
    const struct visit *visit;
    const struct timeline_span *span;
    uint64_t start;
};

static void add_span(struct site_stats *site, size_t number, const struct visit *visit,
                     const struct timeline_span *span)
{
    uint64_t start = cuo_span_start(visit, span), stop = cuo_span_stop(visit, span);
    if (site->visit != number + 1) {
        site->visit = number + 1;
        site->covered_to = 0;
        site->lives += (double)(visit->stop - visit->start);
    }
    if (stop > site->covered_to) {
        site->time += (double)(stop - (start > site->covered_to ? start : site->covered_to));
        site->covered_to = stop;
    }
    if (span->state == SPAN_FINISHED)
        site->durations[site->filled++] = stop - start;
}

/* Returns the least value that `percent` of them do not exceed. It narrows them by a byte at a time, in place. */
static uint64_t percentile(uint64_t *values, size_t count, size_t percent)
{
    size_t rank = (count * percent + 99) / 100 - 1;
    for (int shift = 56; shift >= 0; shift -= 8) {
        size_t counts[256] = {0}, byte = 0, kept = 0;
        for (size_t i = 0; i < count; i++)
            counts[values[i] >> shift & 0xff]++;
        for (; rank >= counts[byte]; byte++)
            rank -= counts[byte];
        for (size_t i = 0; counts[byte] < count && i < count; i++) {
            uint64_t value = values[i];
            if ((value >> shift & 0xff) == byte) {
                values[i] = values[kept];
                values[kept++] = value;
            }
        }
        count = counts[byte];
    }
    return values[0];
}

static int longest_first(const void *left, const void *right)
{
    const struct site_stats *a = left, *b = right;
    int order = a->time != b->time ? ORDER(b->time, a->time) : strcmp(a->label->name, b->label->name);
    return order ? order : ORDER(a->label->hash, b->label->hash);
}

static void show_label(const struct timeline_label *label)
{
    show_name(label->name);
    if (!label->label)
        return;
    show("  ");
    show_name(label->file);
    show(":%u", label->label->line);
}

static void show_site(const struct site_stats *site)
{
    struct phrase median = {"-"}, tail = {"-"};
    if (site->finished) {
        median = name_of_duration(percentile(site->durations, site->finished, 50), "u");
        tail = name_of_duration(percentile(site->durations, site->finished, 99), "u");
    }
    show("%12zu  %9s  %9s  %5.1f%%  %10zu  ", site->finished + site->unfinished, median.text, tail.text,
         site->lives > 0 ? 100 * site->time / site->lives : 0, site->unfinished);
    show_label(site->label);
    show("\n");
}

static void show_sites(const struct timeline *timeline, size_t top)
{
    size_t count = timeline->labels.count + 1, used = 0;
    struct site_stats *sites = calloc(count, sizeof *sites);
    uint64_t *durations = calloc(timeline->span_count, sizeof *durations), *next = durations;
    need_memory(sites && durations);
    for (size_t i = 0; i < cuo_visit_count(timeline); i++)
        CUO_EACH_SPAN (span, timeline, cuo_visit_at(timeline, i))
            ++*(span->state == SPAN_FINISHED ? &sites[span->label].finished : &sites[span->label].unfinished);
    for (size_t i = 0; i < count; next += sites[i++].finished) {
        sites[i].label = cuo_label_at(timeline, i);
        sites[i].durations = next;
    }
    for (size_t i = 0; i < cuo_visit_count(timeline); i++)
        CUO_EACH_SPAN (span, timeline, cuo_visit_at(timeline, i))
            add_span(&sites[span->label], i, cuo_visit_at(timeline, i), span);
    for (size_t i = 0; i < count; i++)
        if (sites[i].visit)
            sites[used++] = sites[i];
    qsort(sites, used, sizeof *sites, longest_first);
    show("\nBy span\n%12s  %9s  %9s  %6s  %10s\n", "count", "median", "99th", "share", "unfinished");
    for (size_t i = 0; i < used && i < top; i++)
        show_site(&sites[i]);
    if (used > top)
        show("%12s  and %zu more (--top all shows them)\n", "", used - top);
    free(durations);
    free(sites);
}

static int earliest_first(const void *left, const void *right)
{
    const struct stuck *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->visit, b->visit);
}

static void show_stuck(const struct timeline *timeline, const struct stuck *stuck)
{
    const struct warp_place *place = &stuck->visit->place;
    const struct timeline_context *context = cuo_context_at(timeline, place->context);
    struct phrase payload = payload_of(timeline, stuck->span);
    show("%12s  %s", name_of_duration(stuck->start - timeline->zero, "u").text,
         name_of_device(context->rank, context->key.device));
    if (context->key.device >= 0)
        show(", launch %d", place->launch);
    show(", %s: ", name_of_warp(timeline, place).text);
    show_label(cuo_label_at(timeline, stuck->span->label));
    if (*payload.text)
        show(", payload %s", payload.text);
    show(stuck->visit->has_ended ? " (its timeline ended first)\n" : "\n");
}

static void show_unfinished(const struct timeline *timeline, size_t top)
{
    struct buffer list = {0};
    for (size_t i = 0; i < cuo_visit_count(timeline); i++) {
        struct stuck stuck = {.visit = cuo_visit_at(timeline, i)};
        CUO_EACH_SPAN (span, timeline, stuck.visit)
            stuck.span = span->state == SPAN_UNFINISHED ? span : stuck.span;
        stuck.start = stuck.span ? cuo_span_start(stuck.visit, stuck.span) : 0;
        need_memory(!stuck.span || cuo_buffer_append(&list, &stuck, sizeof stuck));
    }
    size_t count = list.size / sizeof(struct stuck);
    if (!count)
        return;
    qsort(list.bytes, count, sizeof(struct stuck), earliest_first);
    show("\nEach warp's last unfinished span, by when it began\n");
    for (size_t i = 0; i < count && i < top; i++)
        show_stuck(timeline, (const struct stuck *)(const void *)list.bytes + i);
    if (count > top)
        show("%12s  and %zu more (--top all shows them)\n", "", count - top);
    cuo_buffer_free(&list);
}

void show_span_stats(const struct timeline *timeline, size_t top)
{
    if (timeline->span_count)
        show_sites(timeline, top);
    if (timeline->unfinished_count)
        show_unfinished(timeline, top);
}
