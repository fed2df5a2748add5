/* What the sides on a GPU share. */
#ifndef GPU_H
#define GPU_H

#include "side.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SKIPPED = 77 }; /* an exit status */

/* Returns the stream that a grid's number stands for. */
cudaStream_t stream_of(int number);
void wait_for_device(void);

/* Returns the word in device memory where a kernel leaves its call's status. */
int *status_word(void);
/* Waits for the default stream, and returns the status in status_word, or CUOUT_ERR_CUDA after a fault. */
int read_status(void);

#ifdef __cplusplus
}
#endif
#endif
