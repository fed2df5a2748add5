/* The form of cuout_capture_builtin that `cuout run` uses. */
#ifndef CUO_BUILTIN_API_CAPTURE_BUILTIN_H
#define CUO_BUILTIN_API_CAPTURE_BUILTIN_H

#include <stdbool.h>

/*
 * Takes over the built-in printf as the variables of `cuout run` ask. If the program has called cuout_capture_builtin
 * already, its choices stand until cuout_release_builtin. Returns a status.
 */
int cuo_capture_builtin_for_run(bool takes_asserts, bool enlarges_buffer);

#endif
