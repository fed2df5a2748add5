/* Keeps a set of launch numbers, and lists it as ranges. */
#include "launches.h"

#include "complain.h"
#include "table.h"

enum { MAX_LAUNCHES = 1 << 20, RANGES_LISTED = 12 };

static struct table seen = {.row_bytes = sizeof(struct key), .max_rows = MAX_LAUNCHES};
static bool has_seen_chosen, has_overflowed;

void see_launch(uint64_t launch)
{
    if (!has_seen_chosen)
        has_overflowed |= !find_row(&seen, (struct key){.words = {launch}});
}

void see_chosen_launch(void)
{
    has_seen_chosen = true;
}

static uint64_t launch_at(size_t number)
{
    return ((const struct key *)row_at(&seen, number))->words[0];
}

static int by_number(const void *left, const void *right)
{
    return ORDER((int64_t)((const struct key *)left)->words[0], (int64_t)((const struct key *)right)->words[0]);
}

void report_missing_launch(const struct request *request)
{
    char list[RANGES_LISTED * 48 + 64] = "";
    size_t count = seen.rows.count, size = 0, next = 0;
    if (!request->has_launch || !request->file_count || has_seen_chosen)
        return;
    sort_rows(&seen, by_number);
    for (int ranges = 0; next < count && ranges < RANGES_LISTED; ranges++) {
        size_t first = next++;
        while (next < count && launch_at(next) == launch_at(next - 1) + 1)
            next++;
        size += (size_t)snprintf(list + size, sizeof list - size, "%s%lld", ranges ? ", " : "",
                                 (long long)launch_at(first));
        if (next - first > 1)
            size += (size_t)snprintf(list + size, sizeof list - size, "%s%lld", next - first > 2 ? " to " : ", ",
                                     (long long)launch_at(next - 1));
    }
    if (next < count || has_overflowed)
        snprintf(list + size, sizeof list - size, ", and %s%zu more", has_overflowed ? "over " : "", count - next);
    complain("nothing is from launch %lld; %s%s", (long long)request->launch,
             !count       ? "no launch was found"
             : count == 1 ? "the only launch is "
                          : "the launches are ",
             list);
}
