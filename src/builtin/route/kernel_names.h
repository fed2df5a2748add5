/* Demangles kernels' names, and matches them against globs. */
#ifndef CUO_BUILTIN_ROUTE_KERNEL_NAMES_H
#define CUO_BUILTIN_ROUTE_KERNEL_NAMES_H

#include <stdbool.h>

/* Returns the name as in the source, without parameters: ns::scale<float>. The caller frees it. NULL if no memory. */
char *cuo_demangle_kernel(const char *symbol);

/* Returns true if `glob` matches a demangled name, with or without its namespaces and its template arguments. */
bool cuo_name_matches(const char *glob, const char *name);

#endif
