/* Reads the two capture files of cuout diff. */
#ifndef CLI_DIFF_LOAD_H
#define CLI_DIFF_LOAD_H

#include "../request.h"
#include "recording.h"

/*
 * Reads the request's files into `runs`, and opens its output. Sets each `is_incomplete` if that file lacks messages,
 * and says why on stderr. Exits if either is not a capture file that can be read. Returns false, and says so, if the
 * filters leave nothing of either file.
 */
bool load_runs(const struct request *request, struct recording runs[SIDES], bool is_incomplete[SIDES]);

#endif
