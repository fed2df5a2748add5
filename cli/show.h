/* The command's output. A function that cannot write or allocate ends the program with failure_status. */
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include "util/buffer.h"

#include <cuout.h>

/* Sends the output to `path`. Exits with EXIT_USAGE if that would overwrite one of the `count` files in `inputs`. */
void choose_output(const char *path, char *const *inputs, size_t count);

/* Sends the output to stderr. */
void choose_standard_error(void);

bool output_is_terminal(void);

void show(const char *format, ...) CUOUT_DETAIL_LIKE_PRINTF(1);
void show_bytes(struct span bytes);

/* Prints text from a capture file with JSON's escapes, so that it stays on one line and cannot control a terminal. */
void show_escaped(const char *text, size_t size);

/* Calls show_escaped on a NUL-terminated string. */
void show_name(const char *text);

/* Returns a name such as "rank 1, device 0" or "host". The string is valid until the next call. */
const char *name_of_device(int rank, int device);

void flush_output(void);

/* Closes the output, and returns `status`. */
int finish_output(int status);

#endif
