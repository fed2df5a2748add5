/* Copies notes out of tables that are being written, and that can hold anything. */
#include "notes/snapshot.h"

#include "decode/label.h"
#include "decode/types.h"
#include "notes/chunk.h"
#include "os/shared_file.h"
#include "util/error.h"
#include "util/hash_table.h"

enum { TRIES = 8 }; /* for a cell or a row that changes while it is read */

/* A site that has been used. */
struct used_site {
    uint32_t id;
    bool is_wide;
    const cuout_label *label;
};

struct table_reader {
    struct notes_snapshot *snapshot;
    struct notes_table shape;
    const char *bytes;
    struct buffer sites;     /* struct used_site */
    struct hash_table warps; /* struct known_warp */
};

/* A graph's replays repeat a launch's number, so one warp can be found in several seats. */
struct known_warp {
    uint64_t launch, block, warp; /* the key */
    size_t noter;
};
static const struct hash_shape warp_shape = {sizeof(struct known_warp), offsetof(struct known_warp, noter)};

/* Returns where a label's values end in a row, which is too far if they are not all numbers. */
static uint32_t value_bytes(const cuout_label *label)
{
    cuout_place place = {0, 0};
    for (const char *type = cuo_label_strings(label).types; *type; type++) {
        if (!cuo_is_scalar(*type) || *type == CUOUT_DETAIL_TYPE_STRING)
            return CUOUT_NOTE_BYTES + 1;
        cuout_next_place(&place, *type);
    }
    return place.value;
}

static bool add_site(struct table_reader *reader, uint32_t id)
{
    const char *in_table = reader->bytes + id * sizeof(cuout_label);
    cuout_label raw, whole;
    cuo_load_chunks(&raw, in_table, CUOUT_CHUNK_BYTES);
    if (!raw.hash)
        return true;
    cuo_load_chunks(&raw, in_table, sizeof raw);
    struct used_site site = {.id = id};
    if (id > reader->shape.sites) {
        reader->snapshot->passed_site_limit = reader->shape.sites;
    } else if (cuo_label_copy(&whole, &raw, sizeof raw) && value_bytes(&whole) <= CUOUT_NOTE_BYTES) {
        void *kept = malloc(sizeof whole);
        if (!kept || !cuo_buffer_append(&reader->snapshot->labels, &kept, sizeof kept)) {
            free(kept);
            return false;
        }
        site.label = memcpy(kept, &whole, sizeof whole);
        site.is_wide = value_bytes(&whole) > CUOUT_NOTE_BYTES / 2;
    }
    return cuo_buffer_append(&reader->sites, &site, sizeof site);
}

static cuout_occupant occupant_of(const struct table_reader *reader, uint32_t seat)
{
    cuout_occupant occupant;
    cuo_load_chunks(&occupant, reader->bytes + cuo_notes_cell_offset(&reader->shape, seat, 0), sizeof occupant);
    return occupant;
}

/* Returns false if the cell at `in_table` has no note of the occupant's. */
static bool read_note(const char *in_table, const struct used_site *site, const cuout_occupant *occupant,
                      struct note *note)
{
    uint32_t turn = occupant->turn_and_warp >> CUOUT_TURN_SHIFT << CUOUT_TURN_SHIFT;
    *note = (struct note){.label = site->label};
    for (int tried = 0; tried < TRIES && !note->has_values; tried++) {
        cuout_note_cell cell = {0};
        cuo_load_chunks(&cell, in_table, site->is_wide ? sizeof cell : CUOUT_CHUNK_BYTES);
        note->device_time = (uint64_t)(cell.time_high - turn) << 32 | cell.time_low;
        /* Less some turn, even the zeros of an empty cell are a recent time. */
        if (!(cell.time_low | cell.time_high) || note->device_time - occupant->start >= CUO_LONGEST_STAY)
            return false;
        note->has_values = !site->is_wide || (cell.checks[0] == cuout_note_check(cell.first_values[0], cell.time_low) &&
                                              cell.checks[1] == cuout_note_check(cell.first_values[1], cell.time_high));
        if (note->has_values) {
            memcpy(note->values, cell.first_values, sizeof cell.first_values);
            memcpy(note->values + 2, cell.last_values, sizeof cell.last_values);
        }
    }
    return true;
}

static int newest_first(const void *left, const void *right)
{
    const struct note *a = left, *b = right;
    return (a->device_time < b->device_time) - (a->device_time > b->device_time);
}

/* Keeps the `count` notes that lie past the end of the snapshot's, unless the same warp has newer ones elsewhere. */
static bool add_noter(struct table_reader *reader, uint32_t seat, const cuout_occupant *occupant, size_t count)
{
    struct notes_snapshot *snapshot = reader->snapshot;
    struct known_warp key = {(uint64_t)occupant->launch_high << 32 | occupant->launch,
                             (uint64_t)occupant->block_yz << 32 | occupant->block_x,
                             occupant->turn_and_warp & CUOUT_WARP_BITS, cuo_noter_count(snapshot)};
    bool is_host = reader->shape.device < 0;
    struct noter noter = {.device = is_host ? -1 : reader->shape.device,
                          .context = reader->shape.context,
                          .multiprocessor = is_host ? 0 : seat / CUOUT_SEATS_PER_SM,
                          .block = {occupant->block_x, occupant->block_yz & 0xffff, occupant->block_yz >> 16},
                          .warp = (uint32_t)key.warp,
                          .launch = (int64_t)key.launch,
                          .has_faulted = reader->shape.has_faulted,
                          .first_note = snapshot->notes.size / sizeof(struct note),
                          .note_count = count};
    qsort(snapshot->notes.bytes + snapshot->notes.size, count, sizeof(struct note), newest_first);
    struct known_warp *known = cuo_hash_find(&reader->warps, warp_shape, &key);
    if (known) {
        struct noter *other = (struct noter *)(void *)snapshot->noters.bytes + known->noter;
        if (newest_first(cuo_notes_of(snapshot, &noter), cuo_notes_of(snapshot, other)) >= 0)
            return true;
        *other = noter;
    } else {
        if (!(known = cuo_hash_add(&reader->warps, warp_shape, &key)) ||
            !cuo_buffer_append(&snapshot->noters, &noter, sizeof noter))
            return false;
        *known = key;
    }
    snapshot->notes.size += count * sizeof(struct note);
    return true;
}

static bool read_row(struct table_reader *reader, uint32_t seat)
{
    const struct used_site *sites = (const void *)reader->sites.bytes;
    size_t site_count = reader->sites.size / sizeof *sites;
    struct buffer *all = &reader->snapshot->notes;
    for (int tried = 0; tried < TRIES; tried++) {
        cuout_occupant occupant = occupant_of(reader, seat);
        if (!(occupant.turn_and_warp & CUOUT_SEAT_IS_TAKEN))
            break;
        if (occupant.check != occupant.turn_and_warp)
            continue;
        if (!cuo_buffer_reserve(all, site_count * sizeof(struct note)))
            return false;
        struct note *notes = (void *)(all->bytes + all->size);
        size_t count = 0;
        for (size_t i = 0; i < site_count; i++)
            count += read_note(reader->bytes + cuo_notes_cell_offset(&reader->shape, seat, sites[i].id), &sites[i],
                               &occupant, &notes[count]);
        cuout_occupant afterwards = occupant_of(reader, seat);
        if (!memcmp(&occupant, &afterwards, sizeof occupant))
            return !count || add_noter(reader, seat, &occupant, count);
    }
    return true;
}

/* A clock's offset can be unknown or late. All of a table's notes then move back together, which keeps their order. */
static void set_times(struct note *notes, size_t count, uint64_t clock_offset, uint64_t now)
{
    uint64_t excess = 0;
    for (size_t i = 0; i < count; i++) {
        notes[i].time = notes[i].device_time + clock_offset;
        if (notes[i].time > now && notes[i].time - now > excess)
            excess = notes[i].time - now;
    }
    for (size_t i = 0; i < count; i++)
        notes[i].time = notes[i].time > excess ? notes[i].time - excess : 0;
}

bool cuo_snapshot_add_table(struct notes_snapshot *snapshot, const struct notes_table *entry,
                            const struct notes_table *shape, const char *bytes)
{
    if (!shape->is_ready)
        return true;
    struct table_reader reader = {.snapshot = snapshot, .shape = *shape, .bytes = bytes};
    size_t noters_before = snapshot->noters.size, notes_before = snapshot->notes.size;
    bool has_memory = true;
    for (uint32_t id = 1; has_memory && id <= shape->sites + 1; id++)
        has_memory = add_site(&reader, id);
    for (uint32_t seat = 0; has_memory && seat < shape->seats; seat++)
        has_memory = read_row(&reader, seat);
    snapshot->has_unknown_seats |= occupant_of(&reader, shape->seats).turn_and_warp != 0;
    snapshot->has_faulted |= shape->has_faulted != 0;
    uint64_t now = cuo_wall_time();
    snapshot->taken_ns = now > snapshot->taken_ns ? now : snapshot->taken_ns;
    if (cuo_load(&entry->is_ready) != shape->is_ready) { /* the labels and the notes can be of two contexts */
        snapshot->noters.size = noters_before;
        snapshot->notes.size = notes_before;
    }
    if (snapshot->notes.size > notes_before)
        set_times((void *)(snapshot->notes.bytes + notes_before),
                  (snapshot->notes.size - notes_before) / sizeof(struct note), shape->clock_offset, snapshot->taken_ns);
    cuo_buffer_free(&reader.sites);
    cuo_hash_free(&reader.warps);
    return has_memory;
}

static int add_tables(struct notes_snapshot *snapshot, const struct notes_header *header, size_t size, const char *name)
{
    uint64_t end = sizeof *header; /* tables do not overlap, so the work grows only with the file's size */
    for (const struct notes_table *entry = header->tables; entry < header->tables + CUO_MAX_NOTE_TABLES; entry++) {
        struct notes_table shape = cuo_notes_copy_entry(entry);
        if (!shape.is_ready)
            continue;
        if (shape.seats > CUO_MAX_NOTE_SEATS || !shape.sites || shape.sites > CUO_MAX_NOTE_SITES ||
            shape.offset < end || shape.offset % CUOUT_CHUNK_BYTES)
            return cuo_fail(CUOUT_ERR_DAMAGED, "%s is damaged: table %d has an impossible place or size", name,
                            (int)(entry - header->tables));
        if (shape.offset > size || cuo_notes_table_bytes(shape.seats, shape.sites) > size - shape.offset) {
            if (snapshot->is_running) /* the table has been added since the file was mapped */
                break;
            return cuo_fail(CUOUT_ERR_DAMAGED, "%s is damaged: it is cut short in table %d", name,
                            (int)(entry - header->tables));
        }
        end = shape.offset + cuo_notes_table_bytes(shape.seats, shape.sites);
        if (!cuo_snapshot_add_table(snapshot, entry, &shape, (const char *)header + shape.offset))
            return cuo_out_of_memory();
    }
    return CUOUT_OK;
}

static int refuse_other_file(const char *name)
{
    return cuo_fail(CUOUT_ERR_INVALID, "%s is not a notes file; those have names such as cuout-PID-RANDOM.notes", name);
}

int cuo_snapshot_of_bytes(struct notes_snapshot *snapshot, const void *bytes, size_t size, const char *name)
{
    const struct notes_header *header = bytes;
    if (size < sizeof header->magic || memcmp(header->magic, CUO_NOTES_MAGIC, sizeof header->magic) != 0)
        return refuse_other_file(name);
    if (size >= offsetof(struct notes_header, process) && header->version != CUO_NOTES_VERSION)
        return cuo_fail(CUOUT_ERR_VERSION,
                        "%s has notes of version %u, and this cuout reads version %d; use the release that wrote it",
                        name, header->version, CUO_NOTES_VERSION);
    if (size < sizeof *header)
        return cuo_fail(CUOUT_ERR_DAMAGED, "%s is damaged: it is cut short in its header", name);
    snapshot->process = header->process;
    snapshot->rank = header->rank;
    snapshot->rank = snapshot->rank < 0 || snapshot->rank > CUO_MAX_RANK ? -1 : snapshot->rank;
    memcpy(snapshot->host, header->host, sizeof snapshot->host - 1);
    memcpy(snapshot->program, header->program, sizeof snapshot->program - 1);
    snapshot->start_ns = header->start_ns;
    snapshot->exit_ns = cuo_load(&header->exit_ns);
    snapshot->is_partial = cuo_load(&header->is_partial);
    snapshot->taken_ns = cuo_wall_time();
    return add_tables(snapshot, header, size, name);
}

int cuo_snapshot_of_file(struct notes_snapshot *snapshot, const char *path)
{
    int fd, error = cuo_shared_file_open(path, &fd), status;
    if (error)
        return cuo_fail(CUOUT_ERR_IO, "cannot open %s: %s", path, cuo_strerror(error));
    uint64_t size;
    void *mapping;
    if (!cuo_file_size(fd, &size) || !size) {
        status = refuse_other_file(path);
    } else if ((error = cuo_shared_file_map(fd, 0, size, false, &mapping))) {
        status = cuo_fail(CUOUT_ERR_IO, "cannot map %s: %s", path, cuo_strerror(error));
    } else {
        snapshot->is_running = cuo_shared_file_is_held(fd);
        status = cuo_snapshot_of_bytes(snapshot, mapping, size, path);
        cuo_shared_file_unmap(mapping, size);
    }
    cuo_file_close(fd);
    return status;
}

uint64_t cuo_snapshot_last_time(const struct notes_snapshot *snapshot)
{
    uint64_t last = 0;
    for (size_t i = 0; i < cuo_noter_count(snapshot); i++) {
        uint64_t time = cuo_notes_of(snapshot, cuo_noter_at(snapshot, i))->time;
        last = time > last ? time : last;
    }
    return last;
}

void cuo_snapshot_free(struct notes_snapshot *snapshot)
{
    void **labels = (void *)snapshot->labels.bytes;
    for (size_t i = 0; i < snapshot->labels.size / sizeof *labels; i++)
        free(labels[i]);
    cuo_buffer_free(&snapshot->labels);
    cuo_buffer_free(&snapshot->notes);
    cuo_buffer_free(&snapshot->noters);
    *snapshot = (struct notes_snapshot){0};
}
