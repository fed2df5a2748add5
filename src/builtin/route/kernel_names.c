/* Works on kernels' names with the C++ ABI's demangler. */
#include "builtin/route/kernel_names.h"

#include "util/kernel_pattern.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ ABI's, which has no C header */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

char *cuo_demangle_kernel(const char *symbol)
{
    char *name = strncmp(symbol, "_Z", 2) ? NULL : __cxa_demangle(symbol, NULL, NULL, &(int){0});
    if (!name)
        return strdup(symbol);
    name[cuo_before_brackets(name, strlen(name), '(', ')')] = '\0';
    size_t skipped = strncmp(name, "void ", 5) ? 0 : 5; /* a template's return type */
    return memmove(name, name + skipped, strlen(name) - skipped + 1);
}

static bool matches_glob(const char *glob, const char *text)
{
    return !fnmatch(glob, text, 0);
}

bool cuo_name_matches(const char *glob, const char *name)
{
    return cuo_kernel_matches(matches_glob, glob, name);
}
