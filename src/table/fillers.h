/* Fills the rows of large sheets on other threads, while the calling thread reads on. */
#ifndef CUO_TABLE_FILLERS_H
#define CUO_TABLE_FILLERS_H

#include "os/os.h"
#include "table/sheet.h"

/* They take turns. Even few cores get this many, so that a thread that is slow to begin seldom holds the reading up. */
enum { CUO_FILLERS = 8 };

/* Some groups whose rows have their room, and the thread that fills them. */
struct filler {
    struct buffer tasks; /* each is a struct task and then its frame */
    size_t row_bytes;    /* of all the tasks */
    cuo_thread thread;
    bool has_thread;
};

/* Starts zeroed. Free it with cuo_fillers_free. */
struct fillers {
    struct filler all[CUO_FILLERS];
    int cores;        /* zero until they are counted */
    unsigned current; /* the one that is collecting tasks */
};

/*
 * Adds a row for each of a group's messages, to be filled later with its place and arguments. The messages' numbers
 * start at `number`. Returns false, having added nothing, if the caller must add these rows itself. The caller may then
 * grow the sheet.
 */
bool cuo_fillers_add(struct fillers *fillers, struct sheet *sheet, const struct message_group *group, int64_t number);

/* Returns once every row is filled, and no thread is left. */
void cuo_fillers_finish(struct fillers *fillers);

/* They must have finished. */
void cuo_fillers_free(struct fillers *fillers);

#endif
