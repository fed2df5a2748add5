/* The current headers and library agree on which release they are. */
#include "check.h"

#define QUOTE(words) #words
#define SPELLING(macro) QUOTE(macro)

CASE(the_library_has_the_headers_version)
{
    char wanted[40];
    snprintf(wanted, sizeof wanted, "%d.%d.%d", CUOUT_VERSION_MAJOR, CUOUT_VERSION_MINOR, CUOUT_VERSION_PATCH);
    SAME_TEXT(cuout_version(), wanted);
}

CASE(the_inline_namespace_is_named_for_the_version)
{
    char wanted[40];
    snprintf(wanted, sizeof wanted, "v%d_%d", CUOUT_VERSION_MAJOR, CUOUT_VERSION_MINOR);
    SAME_TEXT(SPELLING(CUOUT_DETAIL_NAMESPACE), wanted);
}
