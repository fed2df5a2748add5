/* Finds the variable of cuout's that a name in the environment was most likely meant to be. */
#include "config/misspelt.h"

#include "config/variables.h"
#include "util/words.h"

#define START "CUOUT_"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    START_BYTES = sizeof START - 1,
    SHORTEST_ABBREVIATION = START_BYTES + 3,
    SHORTEST_WITH_TWO_TYPOS = START_BYTES + 6, /* two typos turn a short name into another word: ROOT into SORT */
    SURE = 1000
};

/* Names that the fields of cuout_options, or other loggers, suggest. */
static const struct {
    const char *name, *meant;
} guesses[] = {{"CUOUT_RING_BYTES", "CUOUT_RING_SIZE"},
               {"CUOUT_BUFFER_SIZE", "CUOUT_RING_SIZE"},
               {"CUOUT_SORT_BYTES", "CUOUT_SORT_MEMORY"},
               {"CUOUT_WHOLE_LINES", "CUOUT_LINES"},
               {"CUOUT_LOG_LEVEL", "CUOUT_LEVEL"},
               {"CUOUT_RATE_LIMIT", "CUOUT_LIMIT"},
               {"CUOUT_LOG_FILE", "CUOUT_OUTPUT"},
               {"CUOUT_FILE", "CUOUT_OUTPUT"},
               {"CUOUT_CUPTI", "CUOUT_CUPTI"}}; /* which libcuout-builtin reads */

/* Returns 0 if `name` is unlike `known`. One typo beats a name that is cut short or goes on, which beats two typos. */
static size_t likeness(struct span name, const char *known)
{
    size_t size = strlen(known), shared = name.size < size ? name.size : size;
    int typos = cuo_count_typos(name, known);
    if (typos < 2)
        return SURE - (size_t)typos;
    if (shared >= SHORTEST_ABBREVIATION && cuo_is_same_text(name.bytes, known, shared))
        return shared;
    return typos == 2 && size >= SHORTEST_WITH_TWO_TYPOS;
}

/* Returns the variable that `name` is most like, which is itself if it is spelt right, or NULL. */
static const char *find_meant(struct span name)
{
    const char *meant = NULL, *known;
    size_t best = 0, score;
    for (size_t i = 0; (known = cuo_variable_name(i)); i++) {
        if ((score = likeness(name, known)) > best) {
            best = score;
            meant = known;
        }
    }
    for (size_t i = 0; i < sizeof guesses / sizeof *guesses; i++)
        if (likeness(name, guesses[i].name) >= SURE - 1)
            return guesses[i].meant;
    return meant;
}

bool cuo_find_misspelt_variable(size_t *index)
{
    for (char **environment = cuo_environment(); environment && environment[*index];) {
        const char *entry = environment[(*index)++];
        struct span written = {entry, strcspn(entry, "=")}, name = written;
        /* A program that loads an env file can leave the file's first bytes, or a shell's keyword, in a name. */
        bool has_mark = !strncmp(entry, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK));
        if (has_mark)
            name = (struct span){entry + strlen(BYTE_ORDER_MARK), written.size - strlen(BYTE_ORDER_MARK)};
        struct span rest = name, first = cuo_split(&rest, " ");
        const char *meant = find_meant(rest.size ? rest : first);
        if (!meant || (strlen(meant) == written.size && !memcmp(meant, entry, written.size)))
            continue;
        cuo_set_error("%.*s is set, and means nothing to cuout%s; did you mean %s?",
                      name.size < 200 ? (int)name.size : 200, name.bytes,
                      has_mark ? ", since a byte order mark comes before it" : "", meant);
        return true;
    }
    return false;
}
