/* Makes this process's notes file, and gives out tables in it or in plain memory. */
#include "notes/store.h"

#include "notes/folder.h"
#include "os/shared_file.h"
#include "util/error.h"

#include <errno.h>

cuo_mutex cuo_notes_lock = CUO_MUTEX_INIT(LOCK_NOTES);

/* Everything here needs the lock. A table stays mapped until the process ends, and is free while it is not ready. */
static struct {
    struct notes_header *header; /* NULL if there is no file */
    int fd;
    bool has_fd; /* which is so before `header` is set, since a fork can come at any time */
    uint64_t file_bytes;
    char path[CUO_NOTES_PATH_BYTES];
    struct own_table tables[CUO_MAX_NOTE_TABLES];
    struct notes_table
        plain_entries[CUO_MAX_NOTE_TABLES]; /* a table's entry has the same index here or in the header */
    size_t count;
    uint32_t uses;
    uint64_t start_ns;
    bool has_ended;
} store;

static bool has_file, has_tables; /* atomic */

_Static_assert(sizeof(struct notes_header) <= CUO_NOTES_ALIGNMENT, "the first table comes after one unit");

static int refuse_folder(const char *folder, const char *reason, const char *remedy)
{
    return cuo_fail(
        CUOUT_ERR_IO,
        "cannot keep notes in %.500s: %s. The job goes on, but `cuout where` will not see these notes, and they "
        "will not outlive it; %sset CUOUT_NOTES_DIR to another directory in memory",
        folder, reason, remedy);
}

#define MAKE_ROOM "make room (for Docker, --shm-size), lower CUOUT_NOTES_SIZE, or "

/* Adds `bytes` to the file, and maps them. Leaves at least as much free, since NCCL needs /dev/shm too. */
static int grow_file(const char *folder, size_t bytes, void **mapping)
{
    uint64_t room = cuo_shared_file_room(store.fd);
    if (bytes > room / 2) {
        char reason[128];
        snprintf(reason, sizeof reason, "they need %zu KiB, which is more than half of the %llu KiB that are free",
                 bytes >> 10, (unsigned long long)room >> 10);
        return refuse_folder(folder, reason, MAKE_ROOM);
    }
    int error = cuo_shared_file_allocate(store.fd, store.file_bytes, bytes);
    if (error || (error = cuo_shared_file_map(store.fd, store.file_bytes, bytes, true, mapping)))
        return refuse_folder(folder, cuo_strerror(error), MAKE_ROOM);
    store.file_bytes += bytes;
    return CUOUT_OK;
}

static void copy_program(char *to, size_t capacity)
{
    const char *program = cuo_program();
    size_t size = strlen(program);
    snprintf(to, capacity, "%s", size < capacity ? program : program + size - (capacity - 1));
}

static int make_file(const char *folder)
{
    cuo_notes_clear_up(folder);
    int error = cuo_notes_new_path(store.path, folder) ? cuo_shared_file_create(store.path, &store.fd) : ENAMETOOLONG;
    if (error)
        return refuse_folder(folder, cuo_strerror(error), "");
    store.has_fd = true;
    void *mapping;
    int status = grow_file(folder, CUO_NOTES_ALIGNMENT, &mapping);
    if (status) {
        remove(store.path);
        store.has_fd = false;
        cuo_file_close(store.fd);
        return status;
    }
    struct notes_header *header = store.header = mapping;
    header->version = CUO_NOTES_VERSION;
    header->process = cuo_process_id();
    header->rank = cuo_rank();
    header->start_ns = store.start_ns;
    cuo_host_name(header->host);
    copy_program(header->program, sizeof header->program);
    memcpy(header->magic, CUO_NOTES_MAGIC, sizeof header->magic);
    cuo_store(&has_file, true);
    return CUOUT_OK;
}

static bool is_plain(size_t index)
{
    return store.tables[index].entry == &store.plain_entries[index];
}

/* Finds or makes a free table of `size` bytes: in the file, or with no `folder` in plain memory. */
static int take_table(const char *folder, size_t size, struct own_table *table)
{
    for (size_t i = 0; i < store.count; i++) {
        if (!store.tables[i].entry->is_ready && store.tables[i].size == size && is_plain(i) == !folder) {
            *table = store.tables[i];
            return CUOUT_OK;
        }
    }
    if (store.count == CUO_MAX_NOTE_TABLES)
        return cuo_fail(CUOUT_ERR_LIMIT, "a process can keep notes for at most %d contexts at once",
                        CUO_MAX_NOTE_TABLES - 1);
    void *mapping = NULL;
    struct notes_table *entry = &store.plain_entries[store.count];
    if (folder) {
        int status = store.header ? CUOUT_OK : make_file(folder);
        if (status || (status = grow_file(folder, size, &mapping)))
            return status;
        entry = &store.header->tables[store.count];
        cuo_store(&entry->offset, store.file_bytes - size);
    } else if (!(mapping = cuo_map(size, false))) {
        return cuo_fail(CUOUT_ERR_MEMORY, "out of memory for %zu KiB of notes; lower CUOUT_NOTES_SIZE", size >> 10);
    }
    *table = store.tables[store.count++] = (struct own_table){entry, mapping, size};
    return CUOUT_OK;
}

/* Tells readers of the file whether it lacks a table. */
static void publish_partiality(void)
{
    bool is_partial = false;
    for (size_t i = 0; i < store.count; i++)
        is_partial |= store.plain_entries[i].is_ready != 0;
    if (store.header)
        cuo_store(&store.header->is_partial, is_partial);
}

int cuo_notes_add_table(struct own_table *table, const char *folder, int device, uint32_t seats, size_t most_bytes)
{
    *table = (struct own_table){0};
    uint64_t site_bytes = sizeof(cuout_label) + cuo_notes_column_bytes(seats);
    uint64_t columns = most_bytes / CUO_NOTES_ALIGNMENT * CUO_NOTES_ALIGNMENT / site_bytes;
    if (seats > CUO_MAX_NOTE_SEATS || columns < 3)
        return cuo_fail(CUOUT_ERR_LIMIT,
                        "%zu KiB cannot hold the notes of %u warps at even one site; raise CUOUT_NOTES_SIZE",
                        most_bytes >> 10, seats);
    uint32_t sites = columns - 2 < CUO_MAX_NOTE_SITES ? (uint32_t)(columns - 2) : CUO_MAX_NOTE_SITES;
    size_t size =
        (cuo_notes_table_bytes(seats, sites) + CUO_NOTES_ALIGNMENT - 1) / CUO_NOTES_ALIGNMENT * CUO_NOTES_ALIGNMENT;

    cuo_lock(&cuo_notes_lock);
    store.start_ns = store.start_ns ? store.start_ns : cuo_wall_time();
    int status = take_table(CUO_WINDOWS || store.has_ended ? NULL : folder, size, table);
    if (status == CUOUT_ERR_IO) {
        int plain_status = take_table(NULL, size, table);
        status = plain_status ? plain_status : status;
    }
    struct notes_table *entry = table->entry;
    if (entry) {
        cuo_store(&entry->seats, seats);
        cuo_store(&entry->sites, sites);
        cuo_store(&entry->device, device);
        cuo_store(&entry->context, 0);
        cuo_store(&entry->clock_offset, 0);
        cuo_store(&entry->has_faulted, 0);
        cuo_store(&entry->is_ready, ++store.uses);
        cuo_store(&has_tables, true);
        publish_partiality();
    }
    cuo_unlock(&cuo_notes_lock);
    return status;
}

void cuo_notes_remove_table(struct own_table *table)
{
    if (!table->entry)
        return;
    cuo_lock(&cuo_notes_lock);
    cuo_store(&table->entry->is_ready, 0);
    memset(table->bytes, 0, table->size);
    publish_partiality();
    cuo_unlock(&cuo_notes_lock);
    *table = (struct own_table){0};
}

bool cuo_notes_exist(void)
{
    return cuo_load(&has_tables);
}

int cuo_snapshot_of_process(struct notes_snapshot *snapshot)
{
    snapshot->process = cuo_process_id();
    snapshot->rank = cuo_rank();
    cuo_host_name(snapshot->host);
    copy_program(snapshot->program, sizeof snapshot->program);
    snapshot->is_running = true;
    snapshot->taken_ns = cuo_wall_time();
    if (!cuo_notes_exist())
        return CUOUT_OK;
    bool has_memory = true;
    cuo_lock(&cuo_notes_lock);
    snapshot->start_ns = store.start_ns;
    for (const struct own_table *table = store.tables; has_memory && table < store.tables + store.count; table++) {
        struct notes_table shape = cuo_notes_copy_entry(table->entry);
        has_memory = cuo_snapshot_add_table(snapshot, table->entry, &shape, table->bytes);
    }
    cuo_unlock(&cuo_notes_lock);
    return has_memory ? CUOUT_OK : cuo_out_of_memory();
}

const char *cuo_notes_path(void)
{
    return cuo_load(&has_file) ? store.path : NULL;
}

void cuo_notes_end(bool keeps)
{
    cuo_lock(&cuo_notes_lock);
    store.has_ended = true;
    if (store.header && keeps)
        cuo_store(&store.header->exit_ns, cuo_wall_time());
    else if (cuo_exchange(&has_file, false))
        remove(store.path);
    cuo_unlock(&cuo_notes_lock);
}

void cuo_notes_after_fork(void)
{
    if (store.has_fd)
        cuo_file_close(store.fd); /* or the child would keep the parent's job alive in every reader's eyes */
    memset(&store, 0, sizeof store);
    has_file = has_tables = false;
    cuo_notes_lock = (cuo_mutex)CUO_MUTEX_INIT(LOCK_NOTES);
}
