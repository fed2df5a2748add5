/* A circular list whose links live in its members. A link that is in no list is zeroed. */
#ifndef CUO_UTIL_LIST_H
#define CUO_UTIL_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct link {
    struct link *before, *after;
};

/* Returns the `Type` whose field `member` is `link`. */
#define CUO_OWNER(link, Type, member) ((Type *)(void *)((char *)(link)-offsetof(Type, member)))

/* Loops over the links of `list`. The loop's body may remove `each` from the list. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared */
#define CUO_FOR_EACH(each, list)                                                        \
    for (struct link *each = (list)->after, *each##_next = each->after; each != (list); \
         each = each##_next, each##_next = each->after)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void cuo_list_init(struct link *list)
{
    list->before = list->after = list;
}

static inline bool cuo_list_is_empty(const struct link *list)
{
    return list->after == list;
}

static inline void cuo_list_insert_after(struct link *place, struct link *link)
{
    *link = (struct link){place, place->after};
    place->after->before = link;
    place->after = link;
}

static inline void cuo_list_append(struct link *list, struct link *link)
{
    cuo_list_insert_after(list->before, link);
}

/* Takes `link` out of its list. Does nothing if it is in no list. */
static inline void cuo_list_remove(struct link *link)
{
    if (!link->after)
        return;
    link->before->after = link->after;
    link->after->before = link->before;
    *link = (struct link){0};
}

#endif
