/* cuout tensors */
#ifndef CLI_TENSORS_H
#define CLI_TENSORS_H

#include "request.h"

/* Lists the dumped tensors, and with -o writes each into that directory. Returns the exit status. */
int run_tensors(const struct request *request);

#endif
