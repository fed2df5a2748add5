/* Host threads' notes. Each thread takes a seat in one table, and writes there as a warp does in its context's. */
#include "api/host_send.h"
#include "api/runtime.h"
#include "decode/label.h"
#include "decode/types.h"
#include "notes/chunk.h"
#include "notes/store.h"
#include "notes/switch.h"
#include "os/thread_end.h"
#include "util/error.h"

#include <errno.h>

enum {
    SEATS = 256,
    LEAST_BYTES = 1 << 20,
    SHARE = 32 /* of CUOUT_NOTES_SIZE, which gives about as many sites as a large GPU has */
};

static cuo_mutex lock = CUO_MUTEX_INIT(LOCK_HOST_NOTES);

static struct {
    enum { UNREAD, OFF_BY_DEFAULT, ON_BY_DEFAULT } settings; /* atomic */
    enum { UNTRIED, FAILED, READY } state;                   /* atomic: of `table` */
    struct own_table table;
    struct notes_table shape;
    uint64_t taken[SEATS / 64]; /* atomic: a bit for each seat */
    uint32_t turns[SEATS];      /* shifted; each belongs to its seat's thread */
} host;

static _Thread_local struct {
    uint32_t *turn; /* its seat's entry in `turns`, or NULL if it has no seat */
    uint64_t start, last_time;
} own;

static char *cell_at(uint32_t seat, uint32_t id)
{
    return host.table.bytes + cuo_notes_cell_offset(&host.shape, seat, id);
}

static void free_seat(uint32_t seat)
{
    cuo_store_chunk(cell_at(seat, 0), (cuo_whole_chunk){0});
    __atomic_fetch_and(&host.taken[seat / 64], ~(UINT64_C(1) << seat % 64), __ATOMIC_ACQ_REL);
}

static void leave_seat(void *turn)
{
    uint32_t seat = (uint32_t)((uint32_t *)turn - host.turns);
    free_seat(seat);
    own.turn = NULL;
}

static struct thread_end thread_end = {.call = leave_seat};

/* The table is the parent's, and so are the other threads. */
static void after_fork_in_child(void)
{
    if (own.turn)
        cuo_thread_end_ask(&thread_end, NULL);
    own.turn = NULL;
    memset(&host, 0, sizeof host);
    lock = (cuo_mutex)CUO_MUTEX_INIT(LOCK_HOST_NOTES);
}

static void hook_once(void)
{
    cuo_at_fork(NULL, NULL, after_fork_in_child);
}

/* Needs the lock, and cuout running. Returns a status to report. */
static int add_table(const struct recorder_settings *settings)
{
    size_t bytes = settings->notes_bytes / SHARE < LEAST_BYTES ? LEAST_BYTES : settings->notes_bytes / SHARE;
    int status =
        cuo_thread_end_make(&thread_end)
            ? cuo_notes_add_table(&host.table, settings->notes_folder, -1, SEATS, bytes)
            : cuo_fail(CUOUT_ERR_LIMIT, "host threads' notes are lost: the process has no thread-local key left");
    if (host.table.entry)
        host.shape = cuo_notes_copy_entry(host.table.entry);
    cuo_store(&host.state, host.table.entry ? READY : FAILED);
    return status;
}

/* Starts cuout, whose exit removes the file, and adds the table unless notes are off. */
static void prepare(void)
{
    static cuo_once_flag once = CUO_ONCE_INIT;
    cuo_once(hook_once, &once);
    if (cuo_enter_to_print()) { /* which has said why */
        cuo_store(&host.state, FAILED);
        return;
    }
    const struct recorder_settings *settings = &cuo_settings()->recorders;
    cuo_store(&host.settings, settings->notes_are_off ? OFF_BY_DEFAULT : ON_BY_DEFAULT);
    cuo_lock(&lock);
    int status = !host.table.entry && cuo_notes_are_on(settings->notes_are_off) ? add_table(settings) : CUOUT_OK;
    cuo_unlock(&lock);
    cuo_leave();
    if (status)
        cuout_detail_notify(status);
}

/* A thread's times always rise, even if the clock is set back or has coarse steps, so its notes keep their order. */
static uint64_t next_time(void)
{
    uint64_t now = cuo_wall_time();
    return own.last_time = now > own.last_time ? now : own.last_time + 1;
}

/* Returns a seat that was free, or SEATS. */
static uint32_t claim_seat(void)
{
    for (uint32_t word = 0; word < SEATS / 64; word++) {
        for (uint64_t taken = cuo_load(&host.taken[word]); ~taken;)
            if (cuo_compare_and_swap(&host.taken[word], &taken, taken | (taken + 1)))
                return word * 64 + (uint32_t)__builtin_ctzll(~taken);
    }
    return SEATS;
}

static uint32_t own_seat(void)
{
    return (uint32_t)(own.turn - host.turns);
}

static void write_occupant(uint64_t start)
{
    uint32_t mark = *own.turn | CUOUT_SEAT_IS_TAKEN;
    cuout_occupant occupant = {.block_x = cuo_system_thread_id(), .turn_and_warp = mark, .start = start, .check = mark};
    cuo_store_chunks(cell_at(own_seat(), 0), &occupant, sizeof occupant);
    own.start = start;
}

static bool take_seat(void)
{
    uint32_t seat = claim_seat();
    if (seat < SEATS && !cuo_thread_end_ask(&thread_end, &host.turns[seat])) {
        free_seat(seat);
        seat = SEATS;
    }
    if (seat == SEATS) { /* the last row tells a reader that a thread is missing */
        cuo_store_chunk(cell_at(SEATS, 0), (cuo_whole_chunk){0, 0, 0, CUOUT_SEAT_IS_TAKEN});
        return false;
    }
    own.turn = &host.turns[seat];
    *own.turn += 1u << CUOUT_TURN_SHIFT;
    write_occupant(next_time());
    return true;
}

static bool are_on(void)
{
    return cuo_notes_are_on(cuo_load(&host.settings) == OFF_BY_DEFAULT);
}

/* Returns true if notes are on, and the thread has a seat. */
static bool can_note(void)
{
    if (!are_on() || cuo_threads_are_gone())
        return false;
    if (own.turn)
        return true;
    int error = errno; /* a note can come between a call and the test of its errno */
    if (cuo_load(&host.state) == UNTRIED)
        prepare();
    bool is_seated = cuo_load(&host.state) == READY && are_on() && take_seat();
    errno = error;
    return is_seated;
}

static void write_note(const cuout_label *label, const void *row)
{
    uint32_t id = cuo_label_find_or_add((void *)host.table.bytes, host.shape.sites, label), values[4];
    uint64_t time = next_time();
    if (time - own.start >= CUO_LONGEST_STAY) /* a server's thread; only notes that are 13 days old are lost */
        write_occupant(time - CUO_LONGEST_STAY / 2);
    uint32_t low = (uint32_t)time, high = (uint32_t)(time >> 32) + *own.turn;
    memcpy(values, row, sizeof values);
    cuout_note_cell cell = {low,
                            high,
                            {values[0], values[1]},
                            {cuout_note_check(values[0], low), cuout_note_check(values[1], high)},
                            {values[2], values[3]}};
    cuo_store_chunks(cell_at(own_seat(), id), &cell, sizeof cell);
}

void cuout_detail_note(const void *label, const void *row)
{
    if (can_note())
        write_note(label, row);
}

void cuout_detail_note_values(const char *file, int line, const char *types, const char *format, ...)
{
    if (!can_note())
        return;
    char row[CUOUT_NOTE_BYTES] = {0};
    cuout_place place = {0, 0};
    va_list arguments;
    va_start(arguments, format);
    for (const char *type = types; cuo_is_scalar(*type) && !cuout_is_string(*type); type++) {
        uint32_t offset = cuout_next_place(&place, *type);
        if (place.value > sizeof row) /* only later headers can ask for this, and a reader shows an unknown site */
            break;
        cuo_take_scalar(row + offset, *type, &arguments);
    }
    va_end(arguments);
    cuout_label label;
    cuo_label_make(&label, (struct label_strings){types, format, file}, line);
    write_note(&label, row);
}
