/* The handlers for the driver calls that cuout follows. */
#ifndef CUO_BUILTIN_INTERCEPT_HANDLERS_H
#define CUO_BUILTIN_INTERCEPT_HANDLERS_H

#include "builtin/cupti/watching.h"

/* The entry to a driver call, or the exit from it. */
struct call {
    void *arguments;  /* CUPTI passes it as const, but the driver reads changes back (measured) */
    CUresult *result; /* CUPTI passes it as const, but the driver returns a changed result (measured) */
    CUcontext context;
    bool is_entry;
    bool per_thread; /* the call's NULL stream is the thread's own */
};

struct handler {
    const char *glob; /* for the names of the calls that it handles */
    enum watched kind;
    void (*handle)(const struct call *call);
};

/* Returns the handler for a call's name without its suffix, such as _v2 or _ptsz. If none, its fields are all zero. */
const struct handler *cuo_find_handler(const char *stem);

/* With `flushes_after_waits`, the handlers from then on deliver text by the end of each wait for a kernel. */
void cuo_handlers_start(bool flushes_after_waits);

/* Sets whether code that is loaded from now on is grafted, and whether launches are prepared and tagged. */
void cuo_intercept_enable(bool grafts_code, bool follows);

#endif
