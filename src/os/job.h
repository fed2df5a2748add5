/* This process as one of a job's many: who it is, and how their files stay apart. */
#ifndef CUO_JOB_H
#define CUO_JOB_H

#include "util/buffer.h"

#include <stdint.h>

enum { CUO_HOST_BYTES = 256, CUO_MOST_RANK = (1 << 24) - 2 };

int cuo_rank(void); /* -1 where no launcher has given one */
unsigned cuo_process(void);
void cuo_host(char name[CUO_HOST_BYTES]);
const char *cuo_program(void);

/* Fills in %r, %h, %p and %%, and ends `path` with a NUL. `*own` is whether it names the rank or the process. */
int cuo_expand_path(const char *pattern, struct buffer *path, bool *own);

/* When the `cuout run` that this process is under began, by the clock of file times; else zero. */
uint64_t cuo_run_start(void);

enum opening {
    OPEN_EMPTYING,
    OPEN_KEEPING,
    OPEN_FOR_RUN /* emptying, but under `cuout run` the processes of the run share it */
};

enum ownership {
    OWNERSHIP_SOLE,
    OWNERSHIP_SHARED,    /* it was kept, since another process of the job has written to it */
    OWNERSHIP_TAKEN_OVER /* it was emptied, and another rank wrote it, in a job that seems to be an earlier one */
};

/* For a rank, or with a `run_start`: empties a file that has just been opened, unless it is shared. Gives 0 or an
 * errno. */
int cuo_file_take_ownership(int fd, bool own_path, uint64_t run_start, enum ownership *ownership);

struct identity {
    uint64_t volume, file;
};

/* A file that this process has emptied before is its own to empty again. With `adds`, it now is one. */
bool cuo_file_is_own(struct identity wanted, bool adds);

bool cuo_process_exists(unsigned process);

#endif
