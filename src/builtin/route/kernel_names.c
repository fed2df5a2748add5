/* Works on kernels' names with the C++ ABI's demangler. */
#include "builtin/route/kernel_names.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ ABI's, which has no C header */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

/* Returns the offset of the `open` that pairs with a `close` at the end of `text`, or `size` if there is none. */
static size_t before_brackets(const char *text, size_t size, char open, char close)
{
    size_t depth = 0;
    for (size_t at = size; at-- && text[size - 1] == close;)
        if (!(depth += (size_t)((text[at] == close) - (text[at] == open))))
            return at;
    return size;
}

char *cuo_demangle_kernel(const char *symbol)
{
    char *name = strncmp(symbol, "_Z", 2) ? NULL : __cxa_demangle(symbol, NULL, NULL, &(int){0});
    if (!name)
        return strdup(symbol);
    name[before_brackets(name, strlen(name), '(', ')')] = '\0';
    size_t skipped = strncmp(name, "void ", 5) ? 0 : 5; /* a template's return type */
    return memmove(name, name + skipped, strlen(name) - skipped + 1);
}

bool cuo_name_matches(const char *glob, const char *name)
{
    char *without_arguments = strndup(name, before_brackets(name, strlen(name), '<', '>'));
    bool matches = false;
    for (const char *part = without_arguments; part && !matches; part = (part = strstr(part, "::")) ? part + 2 : NULL)
        matches = !fnmatch(glob, part, 0) || !fnmatch(glob, name + (part - without_arguments), 0);
    free(without_arguments);
    return matches;
}
