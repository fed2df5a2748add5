/* The library's version. */
#include <cuout.h>

#define QUOTE(major, minor, patch) #major "." #minor "." #patch
#define DOTTED(major, minor, patch) QUOTE(major, minor, patch)

const char *cuout_version(void)
{
    return DOTTED(CUOUT_VERSION_MAJOR, CUOUT_VERSION_MINOR, CUOUT_VERSION_PATCH);
}
