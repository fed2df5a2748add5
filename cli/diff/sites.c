/*
 * Pairs sites by their text, in rounds that ask less and less. A line number never pairs two sites by itself, since an
 * edit can move one site onto another's old line.
 */
#include "sites.h"

#include "align.h"
#include "hash.h"

enum round { SAME_FUNCTION, SAME_FILE_NAME, SAME_FORMAT, SAME_WORDING, ROUNDS };

/* What the sites with a format of their own say about the lines of one file. */
struct file {
    uint64_t key;                   /* a hash of its name */
    uint64_t first_line, last_line; /* of the sites that have not moved */
    size_t moved_count;
};

#define FILES ((struct hash_shape){sizeof(struct file), sizeof(uint64_t)})

static uint64_t hash_file_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return hash_text(0, name);
}

static uint64_t group_in(enum round round, const struct source_site *site)
{
    bool is_reworded = round == SAME_WORDING && site->kind == MESSAGES;
    uint64_t hash = hash_word(is_reworded ? site->wording : hash_text(0, site->format), site->kind);
    if (!is_reworded)
        hash = hash_text(hash, site->expression);
    if (round != SAME_FORMAT)
        hash = hash_word(hash, hash_file_name(site->file));
    return round == SAME_FUNCTION || round == SAME_WORDING ? hash_text(hash, site->function) : hash;
}

/* Takes NONE for a run that lacks the site. */
static void add_pair(struct comparison *comparison, uint32_t good, uint32_t bad)
{
    uint32_t number = (uint32_t)ITEM_COUNT(struct site_pair, comparison->site_pairs);
    struct site_pair *pair = extend(&comparison->site_pairs, sizeof *pair);
    *pair = (struct site_pair){.sources = {good, bad}};
    for (int side = GOOD; side < SIDES; side++)
        if (pair->sources[side] != NONE)
            source_at(&comparison->runs[side], pair->sources[side])->pair = number;
}

static void add_alone(struct comparison *comparison, int side, uint32_t number)
{
    if (source_at(&comparison->runs[side], number)->pair == NONE)
        add_pair(comparison, side == GOOD ? number : NONE, side == BAD ? number : NONE);
}

static uint64_t file_of(const struct comparison *comparison, const struct candidates *group)
{
    return hash_file_name(source_at(&comparison->runs[GOOD], group->all[GOOD]->number)->file);
}

static void note_lines(struct hash_table *files, const struct comparison *comparison, struct candidates rest)
{
    for (struct candidates group; take_group(&rest, &group);) {
        if (group.counts[GOOD] != 1 || group.counts[BAD] != 1)
            continue;
        uint64_t key = file_of(comparison, &group), line = group.all[GOOD]->position;
        uint64_t other = group.all[BAD]->position;
        bool is_new;
        struct file *file = find_or_add(files, FILES, &key, &is_new);
        if (is_new)
            file->first_line = UINT64_MAX;
        file->moved_count += line != other;
        if (line != other)
            continue;
        file->first_line = line < file->first_line ? line : file->first_line;
        file->last_line = line > file->last_line ? line : file->last_line;
    }
}

/*
 * Returns true if a site before the whole group, and one after it, are on the same lines in both runs. Then two sites
 * on different lines are two branches that print the same text. If more than one seems to have moved, code was
 * reordered.
 */
static bool lines_are_unchanged(const struct hash_table *files, const struct comparison *comparison,
                                const struct candidates *group)
{
    uint64_t key = file_of(comparison, group);
    const struct file *file = cuo_hash_find(files, FILES, &key);
    if (!file || file->moved_count > 1)
        return false;
    for (int side = GOOD; side < SIDES; side++)
        for (size_t i = 0; i < group->counts[side]; i++)
            if (group->all[side][i].position < file->first_line || group->all[side][i].position > file->last_line)
                return false;
    return true;
}

/* Finds the digests of the candidates whose group has more sites in one run than in the other. */
static void find_digests(const struct comparison *comparison, struct candidates all, int side)
{
    const struct recording *run = &comparison->runs[side];
    struct digest **digests = allocate_counted(run->sources.count, sizeof(void *));
    bool has_any = false;
    for (struct candidates group; take_group(&all, &group);)
        for (size_t i = 0; group.counts[!side] && group.counts[!side] != group.counts[side] && i < group.counts[side];
             i++, has_any = true)
            digests[group.all[side][i].number] = &group.all[side][i].digest;
    for (size_t i = 0; has_any && i < call_count(run); i++) {
        struct digest *digest = digests[variant_of(run, call_at(run, i))->source];
        if (digest)
            add_to_digest(digest, run, call_at(run, i), 0, &comparison->request->tolerance);
    }
    free_counted((void *)digests, run->sources.count, sizeof(void *));
}

static void pair_group(struct comparison *comparison, const struct candidates *group, bool by_line)
{
    if (by_line)
        pair_equals(group, BY_POSITION);
    else
        pair_with_gaps(group, OF_SITES);
    for (const struct candidate *good = group->all[GOOD]; good < group->all[GOOD] + group->counts[GOOD]; good++)
        if (good->partner)
            add_pair(comparison, good->number, good->partner->number);
    for (int side = GOOD; by_line && side < SIDES; side++) /* so that no later round pairs them */
        for (size_t i = 0; i < group->counts[side]; i++)
            add_alone(comparison, side, group->all[side][i].number);
}

static void run_round(struct comparison *comparison, enum round round)
{
    struct candidates all = {0};
    for (int side = GOOD; side < SIDES; side++) {
        const struct recording *run = &comparison->runs[side];
        all.all[side] = allocate_counted(run->sources.count, sizeof(struct candidate));
        for (uint32_t i = 0; i < run->sources.count; i++) {
            const struct source_site *site = source_at(run, i);
            if (site->pair == NONE)
                all.all[side][all.counts[side]++] =
                    (struct candidate){group_in(round, site), .position = (uint32_t)site->line, .number = i};
        }
    }
    sort_candidates(&all);
    find_digests(comparison, all, GOOD);
    find_digests(comparison, all, BAD);
    struct hash_table files = {0};
    if (round == SAME_FUNCTION)
        note_lines(&files, comparison, all);
    for (struct candidates rest = all, group; take_group(&rest, &group);)
        if (group.counts[GOOD] && group.counts[BAD])
            pair_group(comparison, &group, lines_are_unchanged(&files, comparison, &group));
    cuo_hash_free(&files);
    for (int side = GOOD; side < SIDES; side++)
        free_counted(all.all[side], comparison->runs[side].sources.count, sizeof(struct candidate));
}

void pair_sites(struct comparison *comparison)
{
    for (enum round round = SAME_FUNCTION; round < ROUNDS; round++)
        run_round(comparison, round);
    for (int side = GOOD; side < SIDES; side++)
        for (uint32_t i = 0; i < comparison->runs[side].sources.count; i++)
            add_alone(comparison, side, i);
}
