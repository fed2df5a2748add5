/* Which wires this library serves, and how it reports code that needs a later one. wire.h has the protocol. */
#ifndef CUO_VERSION_H
#define CUO_VERSION_H

#include "util/error.h"

#include <cuout/wire.h>

enum { CUO_NEWEST_WIRE = 2 }; /* the library serves every earlier wire too */

/* The global that a module has if it needs a wire after CUO_NEWEST_WIRE. */
#define CUO_NEWER_WIRE_GLOBAL CUOUT_DETAIL_SPELLING(CUOUT_DETAIL_WIRE_GLOBAL(3))

/* This library's release, as a string literal such as "1.2.3". */
#define CUO_RELEASE_TEXT                       \
    CUOUT_DETAIL_SPELLING(CUOUT_VERSION_MAJOR) \
    "." CUOUT_DETAIL_SPELLING(CUOUT_VERSION_MINOR) "." CUOUT_DETAIL_SPELLING(CUOUT_VERSION_PATCH)

/*
 * Sets the last error to say that `subject` needs a newer library. `release` is CUOUT_DETAIL_RELEASE in that code's
 * headers. Returns CUOUT_ERR_VERSION.
 */
static inline int cuo_refuse_newer_code(const char *subject, cuout_u32 release)
{
    return cuo_fail(
        CUOUT_ERR_VERSION,
        "%s was compiled with cuout %u.%u.%u and needs a newer cuout than this library, which is " CUO_RELEASE_TEXT
        ", so its messages are lost; upgrade libcuout, or recompile that code with this one's headers",
        subject, release / 1000000, release / 1000 % 1000, release % 1000);
}

#endif
