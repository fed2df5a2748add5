/* Writes a tensor as a .npy file, by version 1.0 of NumPy's format. */
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "tensors/assembler.h"

/* Writes a whole tensor, with a type that NumPy lacks as float32. Returns 0 or an error number. */
int write_npy(const char *path, const struct tensor *tensor);

#endif
