/* Finds each message's sheet, and adds its row. */
#include "table/sheets.h"

#include "table/places.h"

/* C sends a NULL pointer as a string, so one call can be several sites. Those of one family share a sheet. */
struct sheet_key {
    const struct site *family;
    uint64_t texts; /* which arguments are strings */
    uint64_t rest;  /* a hash of the rest of the heading, plus one for each earlier heading with that hash */
};

struct index_entry {
    struct sheet_key key;
    size_t number;
};

static const struct hash_shape shape = {sizeof(struct index_entry), sizeof(struct sheet_key)};

enum { OWN_HEADING = CUOUT_DETAIL_SITE_LOCATED | CUOUT_DETAIL_SITE_RUN_FORMAT };

struct sheet *cuo_sheet_at(const struct sheets *sheets, size_t number)
{
    return number < sheets->index.count ? ((struct sheet **)(void *)sheets->all.bytes)[number] : NULL;
}

static bool is_same_text(struct span a, struct span b)
{
    return a.size == b.size && (!a.size || !memcmp(a.bytes, b.bytes, a.size));
}

static struct span whole(const char *text)
{
    return (struct span){text, strlen(text)};
}

static struct span string_in(struct row *row, struct column column)
{
    struct span string;
    return cuo_string_in(row, column, &string) ? string : (struct span){0};
}

/* Returns the heading of the message at `row`. It has only the strings that came with the message. */
static struct heading heading_of(struct row *row, const struct origin *origin)
{
    const struct site *site = origin->site;
    struct heading heading = {site, .line = origin->line, origin->is_summary, cuo_is_tapped(origin)};
    uint32_t flags = origin->is_summary ? 0 : site->wire.flags;
    if (flags & CUOUT_DETAIL_SITE_LOCATED) {
        heading.file = string_in(row, site->columns[0]);
        memcpy(&heading.line, cuo_value_in(row, site->columns[1]), sizeof heading.line);
    }
    if (flags & CUOUT_DETAIL_SITE_RUN_FORMAT)
        heading.format = string_in(row, cuo_arguments_of(site)[-1]);
    return heading;
}

static bool has_heading(const struct sheet *sheet, const struct heading *heading)
{
    const struct heading *own = &sheet->heading;
    uint32_t flags = heading->is_summary ? 0 : heading->site->wire.flags;
    return own->line == heading->line && own->is_summary == heading->is_summary &&
           own->is_tapped == heading->is_tapped &&
           (!(flags & CUOUT_DETAIL_SITE_LOCATED) || is_same_text(own->file, heading->file)) &&
           (!(flags & CUOUT_DETAIL_SITE_RUN_FORMAT) || is_same_text(own->format, heading->format));
}

/* Sets `*number` to that of the heading's sheet, which is added if need be. Returns false if there is no memory. */
static bool find_sheet(struct sheets *sheets, struct heading heading, size_t *number)
{
    const struct site *site = heading.site;
    struct sheet_key key = {site->family, (uint64_t)site->format.texts,
                            cuo_hash_text(cuo_hash_text((uint32_t)heading.line, heading.file), heading.format)};
    struct index_entry *entry;
    while ((entry = cuo_hash_find(&sheets->index, shape, &key)) &&
           !has_heading(cuo_sheet_at(sheets, entry->number), &heading))
        key.rest++;
    if (!entry) {
        if (heading.is_summary || !(site->wire.flags & CUOUT_DETAIL_SITE_LOCATED))
            heading.file = whole(site->wire.file);
        if (!(site->wire.flags & CUOUT_DETAIL_SITE_RUN_FORMAT))
            heading.format = whole(site->wire.format);
        struct sheet *sheet = cuo_sheet_create(&heading, sheets->is_in_order ? 0 : sizeof(cuout_detail_table_place));
        if (!sheet || !cuo_buffer_reserve(&sheets->all, sizeof(void *)) ||
            !(entry = cuo_hash_add(&sheets->index, shape, &key))) {
            free(sheet);
            return false;
        }
        entry->number = sheets->index.count - 1;
        cuo_buffer_append(&sheets->all, (const void *)&sheet, sizeof(void *));
    }
    *number = entry->number;
    return true;
}

/* `row` is a copy, since reading a string uses up some of a row's allowance. */
static bool has_prefix(const char *prefix, const struct heading *heading, struct row row)
{
    const struct site *site = heading->site;
    struct span text = site->wire.flags & CUOUT_DETAIL_SITE_RUN_FORMAT ? heading->format : whole(site->wire.format);
    if (heading->is_tapped && cuo_arguments_of(site)->type == CUOUT_DETAIL_TYPE_STRING)
        text = string_in(&row, *cuo_arguments_of(site));
    return text.bytes && text.size >= strlen(prefix) && !memcmp(text.bytes, prefix, strlen(prefix));
}

/* Adds the messages of `lanes`, which share a heading, and moves `*row` past them. */
static bool add_messages(struct sheets *sheets, const struct origin *origin, struct row *row, uint32_t lanes)
{
    size_t count = cuo_lane_count(lanes), place_bytes = sizeof(cuout_detail_table_place), number;
    struct heading heading = heading_of(row, origin);
    int64_t first = sheets->messages;
    sheets->messages += (int64_t)count;
    if (sheets->prefix && !has_prefix(sheets->prefix, &heading, *row)) {
        cuo_skip_rows(row, count);
        return true;
    }
    if (!find_sheet(sheets, heading, &number))
        return false;
    struct sheet *sheet = cuo_sheet_at(sheets, number);
    if (!sheets->is_in_order && !(origin->site->wire.flags & OWN_HEADING) &&
        cuo_fillers_add(&sheets->fillers, sheet, row->group, first)) {
        cuo_skip_rows(row, count);
        return true;
    }
    char *rows = cuo_sheet_add(sheet, row, count);
    if (!rows || (sheets->is_in_order && !cuo_buffer_reserve(&sheets->places, count * place_bytes)))
        return false;
    if (sheets->is_in_order) {
        cuo_put_places(sheets->places.bytes + sheets->places.size, place_bytes, origin, lanes, (int64_t)number, 0);
        sheets->places.size += count * place_bytes;
    } else {
        cuo_put_places(rows, sheet->row_bytes, origin, lanes, first, 1);
    }
    return true;
}

bool cuo_sheets_add(struct sheets *sheets, const struct event *event)
{
    const struct message_group *group = &event->group;
    if (!sheets->is_in_order && (event->kind == EVENT_SUMMARY || group->record_bytes)) {
        sheets->messages += group->count;
        return true;
    }
    struct origin origin = event->kind == EVENT_SUMMARY ? cuo_origin_of_summary(event) : cuo_origin_of(group);
    struct row row = cuo_first_row(group, 1);
    if (!(group->site->wire.flags & OWN_HEADING))
        return add_messages(sheets, &origin, &row, origin.lanes);
    for (uint32_t lanes = origin.lanes; lanes; lanes &= lanes - 1)
        if (!add_messages(sheets, &origin, &row, lanes & -lanes))
            return false;
    return true;
}

void cuo_sheets_free(struct sheets *sheets)
{
    struct sheet *sheet;
    for (size_t i = 0; (sheet = cuo_sheet_at(sheets, i)); i++)
        cuo_sheet_free(sheet);
    cuo_fillers_free(&sheets->fillers);
    cuo_buffer_free(&sheets->all);
    cuo_buffer_free(&sheets->places);
    cuo_hash_free(&sheets->index);
}
