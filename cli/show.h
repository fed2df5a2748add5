/* The command's output, complaints and progress. Whatever cannot be written or allocated ends the program. */
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include "util/buffer.h"

#include <cuout.h>
#include <stdint.h>

/* In place of the standard output. Refuses one of the `inputs`. */
void choose_output(const char *path, char *const *inputs, size_t count);
void choose_standard_error(void);
bool output_is_terminal(void);

void show(const char *format, ...) CUOUT_DETAIL_LIKE_PRINTF(1);
void show_bytes(struct span bytes);
/* A file's text on one line, where it cannot steer a terminal. */
void show_escaped(const char *text, size_t size);
void show_name(const char *text);
/* "rank 1, device 0", or as much of it as applies. It lasts until the next call. */
const char *name_of_device(int rank, int device);

void flush_output(void);
int finish_output(int status); /* gives that back */

void complain(const char *format, ...) CUOUT_DETAIL_LIKE_PRINTF(1);
_Noreturn void run_out_of_memory(void);
#define need_memory(had_enough) ((had_enough) ? (void)0 : run_out_of_memory())

/* On a terminal, once the work has gone on for a while. `total` is zero where it is not known. */
void show_progress(uint64_t done, uint64_t total);
void clear_progress(void);

#endif
