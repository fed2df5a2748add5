/* Orders differences so that a cause comes before its effects. */
#include "findings.h"

#include "../table.h"

static int compare_in(int side, const struct finding *a, const struct finding *b)
{
    struct message x = a->messages[side], y = b->messages[side];
    uint64_t x_time = side == GOOD ? a->good_time : x.call->time, y_time = side == GOOD ? b->good_time : y.call->time;
    if (x_time != y_time || x.lane != y.lane)
        return x_time != y_time ? ORDER(x_time, y_time) : ORDER(x.lane, y.lane);
    if (!x.call || !y.call)
        return ORDER(x.call != NULL, y.call != NULL);
    return x.call->launch != y.call->launch ? ORDER(x.call->launch, y.call->launch) : ORDER(x.call->time, y.call->time);
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    return compare_in(a->messages[BAD].call && b->messages[BAD].call ? BAD : GOOD, a, b);
}

bool is_earlier(const struct finding *a, const struct finding *b)
{
    return compare_findings(a, b) < 0;
}

static void drop(struct findings *findings, const struct finding *finding)
{
    if (finding->messages[BAD].call &&
        (!findings->has_dropped || compare_in(GOOD, finding, &findings->first_dropped) < 0)) {
        findings->first_dropped = *finding;
        findings->has_dropped = true;
    }
}

/* Sorts a list, and cuts it to the number that is wanted. */
static void trim(struct findings *findings, struct shortlist *list)
{
    struct finding *kept = ITEMS(struct finding, list->kept);
    size_t count = ITEM_COUNT(struct finding, list->kept);
    if (count)
        qsort(kept, count, sizeof *kept, compare_findings);
    for (; count > findings->wanted; count--)
        drop(findings, &kept[count - 1]);
    list->kept.buffer.size = count * sizeof *kept;
    list->sorted_count = count;
}

void add_finding(struct findings *findings, const struct finding *finding)
{
    struct shortlist *list = finding->messages[BAD].call ? &findings->in_bad : &findings->only_in_good;
    findings->count++;
    if (list->sorted_count && !is_earlier(finding, ITEMS(struct finding, list->kept) + list->sorted_count - 1)) {
        drop(findings, finding);
        return;
    }
    *(struct finding *)extend(&list->kept, sizeof *finding) = *finding;
    if (ITEM_COUNT(struct finding, list->kept) / 2 > findings->wanted)
        trim(findings, list);
}

/*
 * A message that the bad run lacks has no place in that run's order. It goes before the other findings once it is
 * earlier, in the good run, than all that remain: none of those can then have caused it.
 */
struct list rank_findings(struct findings *findings)
{
    trim(findings, &findings->in_bad);
    trim(findings, &findings->only_in_good);
    size_t count = findings->in_bad.sorted_count, lacking_count = findings->only_in_good.sorted_count;
    const struct finding *in_bad = ITEMS(struct finding, findings->in_bad.kept);
    const struct finding *lacking = ITEMS(struct finding, findings->only_in_good.kept);

    /* For each position in `in_bad`: the earliest by the good run's order from there on. */
    const struct finding **earliest = allocate_counted(count + 1, sizeof(void *));
    earliest[count] = findings->has_dropped ? &findings->first_dropped : NULL;
    for (size_t i = count; i--;)
        earliest[i] =
            earliest[i + 1] && compare_in(GOOD, earliest[i + 1], &in_bad[i]) < 0 ? earliest[i + 1] : &in_bad[i];

    struct list ranked = {0};
    for (size_t i = 0, j = 0; i + j < findings->wanted && (i < count || j < lacking_count);) {
        bool is_lacking = j < lacking_count && (i == count || is_earlier(&lacking[j], earliest[i]));
        *(struct finding *)extend(&ranked, sizeof *in_bad) = is_lacking ? lacking[j++] : in_bad[i++];
    }
    free_counted((void *)earliest, count + 1, sizeof(void *));
    return ranked;
}

void merge_findings(struct findings *findings, struct findings *part)
{
    uint64_t count = findings->count + part->count;
    const struct list *lists[] = {&part->in_bad.kept, &part->only_in_good.kept};
    for (size_t list = 0; list < 2; list++)
        for (size_t i = 0; i < ITEM_COUNT(struct finding, *lists[list]); i++)
            add_finding(findings, ITEMS(struct finding, *lists[list]) + i);
    if (part->has_dropped)
        drop(findings, &part->first_dropped);
    findings->count = count;
    clear_findings(part);
}

void clear_findings(struct findings *findings)
{
    free_list(&findings->in_bad.kept);
    free_list(&findings->only_in_good.kept);
    *findings = (struct findings){.wanted = findings->wanted};
}
