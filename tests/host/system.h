/* What support.c and each system's part of it need from one another. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "support.h"

#include <limits.h>

void prepare_process(void);
bool make_folder(char path[PATH_MAX]); /* makes a new folder in the current one, and gets its absolute path */
char *slurp(char **text, int fd);      /* reads all of `fd` into `*text`, closes `fd`, and returns `*text` */

#endif
