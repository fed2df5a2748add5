/* A trace as JSON for Perfetto. */
#ifndef CLI_PERFETTO_H
#define CLI_PERFETTO_H

#include "inputs.h"
#include "rows.h"

/* Prints the rows' spans and notes, and the messages that `inputs` has left. Returns false if some did not fit. */
bool write_perfetto(struct inputs *inputs, const struct rows *rows);

#endif
