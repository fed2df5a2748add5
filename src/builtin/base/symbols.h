/* Looks a function up in a library from dlopen. */
#ifndef CUO_BUILTIN_BASE_SYMBOLS_H
#define CUO_BUILTIN_BASE_SYMBOLS_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/*
 * Sets the function pointer at `field`, which ISO C cannot assign from dlsym's result. Returns false, and sets it to
 * NULL, if the library has no such symbol.
 */
static inline bool cuo_find_function(void *library, void *field, const char *name)
{
    void *address = dlsym(library, name);
    memcpy(field, &address, sizeof address);
    return address;
}

#endif
