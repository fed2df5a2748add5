/* Follows the program's calls to the driver, through CUPTI. */
#ifndef CUO_CALLS_H
#define CUO_CALLS_H

#include <stdbool.h>

/* Subscribes. Gives why not, or NULL. With `flushes`, text is delivered by the end of each wait for a kernel. */
const char *cuo_intercept_start(bool flushes);
/* Whether code that is loaded from now on is grafted, and whether launches are looked at. */
void cuo_intercept_enable(bool grafts, bool follows_launches);

/* True while this thread is in cuout's own work, whose calls are not the program's. */
extern _Thread_local bool cuo_in_own_work;

#endif
