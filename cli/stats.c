/* cuout stats: where the files came from, what they lost, their messages in several lists, and their spans. */
#include "stats.h"

#include "complain.h"
#include "inputs.h"
#include "render/level.h"
#include "show.h"
#include "span_stats.h"
#include "spans.h"
#include "table.h"
#include "util/escape.h"
#include "value_stats.h"

#include <cuout/detail/builtin.h>

enum { MAX_ROWS = 1 << 21, FORMAT_SHOWN = 60 };

struct count {
    struct key key;
    unsigned long long messages;
    const struct site *site;
};

struct stats {
    struct table sites, kernels, launches, blocks;
    struct value_stats values;
    unsigned long long levels[CUOUT_ERROR + 1], records, record_bytes, total;
    unsigned long long beyond;          /* messages from blocks that did not fit in the table */
    unsigned long long beyond_launches; /* messages from launches that did not fit in the table */
};

/* Until merge_kernels, `kernels` has a row for each site. A launch is named after its first message's function. */
static void count_kernel(struct stats *stats, const struct message_group *group, const struct origin *origin)
{
    struct count *row = find_row(&stats->kernels, (struct key){.words = {(uintptr_t)group->site}});
    need_memory(row);
    row->site = group->site;
    row->messages += group->count;
    row = find_row(&stats->launches, key_for(origin, cuo_launch_order(origin->launch), origin->ring_id));
    *(row ? &row->messages : &stats->beyond_launches) += group->count;
    if (row && !row->site)
        row->site = group->site;
}

static void count(struct stats *stats, const struct message_group *group)
{
    struct origin origin = cuo_origin_of(group);
    bool is_record = cuo_is_record(group->site);
    stats->total += group->count;
    *(is_record ? &stats->records : &stats->levels[origin.level]) += group->count;
    stats->record_bytes += (unsigned long long)group->count * group->record_bytes;

    struct count *row = find_row(&stats->sites, (struct key){.words = {(uintptr_t)group->site}});
    need_memory(row); /* the table has room for every site that the reader accepts */
    row->site = group->site;
    row->messages += group->count;
    row = find_row(&stats->blocks,
                   key_for(&origin, cuo_has_unknown_thread(&origin) ? UNKNOWN_BLOCK : cuo_block_number(&origin), 0));
    *(row ? &row->messages : &stats->beyond) += group->count;
    if (origin.device >= 0)
        count_kernel(stats, group, &origin);
}

static int by_function(const void *left, const void *right)
{
    return strcmp(((const struct count *)left)->site->function, ((const struct count *)right)->site->function);
}

/* Leaves one row for each function, with keys in the order of their names. */
static void merge_kernels(struct table *kernels)
{
    size_t kept = 0;
    sort_rows(kernels, by_function);
    for (size_t i = 0; i < kernels->rows.count; i++) {
        struct count row = *(struct count *)row_at(kernels, i);
        if (kept && !by_function(row_at(kernels, kept - 1), &row)) {
            ((struct count *)row_at(kernels, kept - 1))->messages += row.messages;
        } else {
            row.key.words[0] = kept;
            *(struct count *)row_at(kernels, kept++) = row;
        }
    }
    kernels->rows.count = kept;
}

static int busiest_first(const void *left, const void *right)
{
    const struct count *a = left, *b = right;
    return a->messages != b->messages ? ORDER(b->messages, a->messages) : compare_keys(&a->key, &b->key);
}

static int busiest_site_first(const void *left, const void *right)
{
    const struct count *a = left, *b = right;
    if (a->messages != b->messages)
        return ORDER(b->messages, a->messages);
    int by_file = strcmp(a->site->wire.file, b->site->wire.file);
    return by_file ? by_file : ORDER(a->site->wire.line, b->site->wire.line);
}

static void describe_site(const struct site *site)
{
    size_t size = strlen(site->wire.format);
    if (*site->wire.file) { /* the built-in printf has no file */
        show_name(site->wire.file);
        show(":%d ", site->wire.line);
    }
    show_name(site->function);
    if (cuo_is_record(site) || site->wire.flags & CUOUT_DETAIL_SITE_RUN_FORMAT) {
        show(cuo_is_record(site) ? " (records)\n" : " (formats chosen at run time)\n");
        return;
    }
    show(" \"");
    show_escaped(site->wire.format, size < FORMAT_SHOWN ? size : FORMAT_SHOWN);
    show(size <= FORMAT_SHOWN ? "\"\n" : "\"...\n");
}

static void show_site(const struct count *row)
{
    describe_site(row->site);
}

static void show_kernel(const struct count *row)
{
    show_name(*row->site->function ? row->site->function : CUOUT_UNKNOWN_KERNEL);
    show("\n");
}

static void show_launch(const struct count *row)
{
    long long launch = (long long)cuo_launch_order(row->key.words[0]); /* that function is its own inverse */
    show("%s, launch %lld: ", name_of_device(row->key.rank, row->key.device), launch);
    show_kernel(row);
}

static void show_block(const struct count *row)
{
    const struct key *key = &row->key;
    uint64_t block = key->words[0];
    show(key->device < 0          ? "%s\n"
         : block == UNKNOWN_BLOCK ? "%s, unknown block\n"
                                  : "%s, block %u,%u,%u\n",
         name_of_device(key->rank, key->device), (unsigned)block, (unsigned)(block >> 32 & 0xffff),
         (unsigned)(block >> 48));
}

static void show_list(const char *heading, struct table *table, size_t top, void (*show_row)(const struct count *))
{
    unsigned long long rest = 0;
    sort_rows(table, show_row == show_site ? busiest_site_first : busiest_first);
    show("\nBy %s\n", heading);
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct count *row = row_at(table, i);
        if (i < top) {
            show("%12llu  ", row->messages);
            show_row(row);
        }
        rest += i < top ? 0 : row->messages;
    }
    if (rest)
        show("%12llu  in %zu more, down to %llu in one (--top all shows them)\n", rest, table->rows.count - top,
             ((const struct count *)row_at(table, table->rows.count - 1))->messages);
}

static void show_file(const struct capture *capture)
{
    const cuout_capture_info *info = &capture->info;
    char when[20];
    if (!info->start_ns)
        return;
    cuo_local_time(info->start_ns / (1000 * CUO_MS), when);
    char name[CUO_PATH_BYTES];
    cuo_escape(name, sizeof name, capture->blocks.name);
    show("%s: ", name);
    show_name(info->program);
    show(info->rank < 0 ? ", process %u on " : ", process %u, rank %d on ", info->process, info->rank);
    show_name(info->host);
    show(capture->starts > 1 ? ", from %s; the last of %u that opened it\n" : ", from %s\n", when, capture->starts);
}

static void show_files(const struct inputs *inputs, unsigned long long total)
{
    cuout_capture_info sum = {0};
    for (size_t i = 0; i < inputs->request->file_count; i++) {
        const cuout_capture_info *info = &inputs->all[i].capture.info;
        show_file(&inputs->all[i].capture);
        if (info->oldest_version == 1) {
            show_name(inputs->all[i].capture.blocks.name);
            show(" has blocks of capture format 1, which cannot prove that they are complete\n");
        }
        sum.dropped += info->dropped;
        sum.refused += info->refused;
        sum.held_back += info->held_back;
        sum.unfinished += info->unfinished;
        sum.damaged += info->damaged;
        sum.newer += info->newer;
        sum.newer_parts += info->newer_parts;
        sum.missing += info->missing;
    }
    show("\n%12llu  messages\n%12llu  held back by a limit\n%12llu  dropped\n%12llu  refused\n"
         "%12llu  cut short by a fault or exit\n%12llu  overwritten in a ring\n",
         total, sum.held_back, sum.dropped, sum.refused, sum.unfinished, sum.damaged);
    if (sum.missing)
        show("%12llu  missing from the middle or the beginning of a file\n", sum.missing);
    if (sum.newer)
        show("%12llu  of the dropped needed a newer cuout than the job ran with\n", sum.newer);
    if (sum.newer_parts)
        show("%12llu  parts skipped, which need a newer cuout to read\n", sum.newer_parts);
}

static void show_stats(struct stats *stats, size_t top)
{
    show("\nBy level\n");
    for (int level = CUOUT_ERROR; level >= CUOUT_TRACE; level--)
        if (stats->levels[level])
            show("%12llu  %s\n", stats->levels[level], cuo_levels[level].name);
    if (stats->records)
        show("%12llu  records, of %llu bytes in all\n", stats->records, stats->record_bytes);
    show_list("site", &stats->sites, top, show_site);
    if (stats->kernels.rows.count) {
        merge_kernels(&stats->kernels);
        show_list("kernel", &stats->kernels, top, show_kernel);
        show_list("launch", &stats->launches, top, show_launch);
    }
    if (stats->beyond_launches)
        show("%12llu  in launches past the first %d, which are not told apart\n", stats->beyond_launches, MAX_ROWS);
    show_list("block", &stats->blocks, top, show_block);
    if (stats->beyond)
        show("%12llu  in blocks past the first %d, which are not told apart\n", stats->beyond, MAX_ROWS);
}

int run_stats(const struct request *request)
{
    struct table empty = {.row_bytes = sizeof(struct count), .max_rows = MAX_ROWS};
    struct stats stats = {.sites = empty, .kernels = empty, .launches = empty, .blocks = empty};
    struct inputs inputs;
    struct timeline timeline = timeline_for(request);
    open_inputs_with(&inputs, request, (struct input_hooks){.timeline = &timeline});
    for (const struct event *event; (event = next_event(&inputs));) {
        if (event->kind == EVENT_FRAME)
            count(&stats, &event->group);
        if (event->kind == EVENT_FRAME && request->wants_values)
            add_values(&stats.values, &event->group);
    }
    bool has_any = stats.total || !inputs.status;
    for (size_t i = 0; i < request->file_count; i++)
        has_any |= inputs.all[i].capture.info.oldest_version || inputs.all[i].capture.info.newer_parts;
    if (has_any)
        show_files(&inputs, stats.total);
    if (stats.total)
        show_stats(&stats, request->top);
    show_values(&stats.values, request->top, describe_site);
    need_memory(cuo_timeline_finish(&timeline));
    show_span_stats(&timeline, request->top);
    flush_output();
    bool has_lost = report_timeline(&timeline);
    cuo_timeline_free(&timeline);
    cuo_hash_free(&stats.sites.rows);
    cuo_hash_free(&stats.kernels.rows);
    cuo_hash_free(&stats.launches.rows);
    cuo_hash_free(&stats.blocks.rows);
    return close_inputs(&inputs) || has_lost ? EXIT_MISSING : EXIT_SUCCESS;
}
