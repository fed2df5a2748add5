/* Hands the driver a grafted copy in place of the code that a program loads. */
#ifndef CUO_BUILTIN_LOAD_LOADS_H
#define CUO_BUILTIN_LOAD_LOADS_H

#include "builtin/load/code_copy.h"

/* Swaps the load's argument for a grafted copy, if it can. Returns true if the code may print. */
bool cuo_before_load(struct load load);

/*
 * Follows cuo_before_load on the same thread. `handle` is NULL if the load failed. Returns true if a copy had been
 * swapped in. The argument is then restored, so that a call that failed can be made again with the original.
 */
bool cuo_after_load(void *handle);

/* Sets the handle's copy aside. By the end of the unload, the driver can have given the handle to another thread. */
void cuo_before_unload(void *handle);

/* Follows cuo_before_unload on the same thread. Frees the copy if the unload succeeded, and else puts it back. */
void cuo_after_unload(bool succeeded);

#endif
