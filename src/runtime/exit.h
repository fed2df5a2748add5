/* What cuout does as the process ends. It waits for sinks, as host printf would, and for no kernel. */
#ifndef CUO_EXIT_H
#define CUO_EXIT_H

#include <stdbool.h>

/* Delivers what is published, and says what was lost. `running`: the caller has entered the runtime. */
void cuo_exit_report(bool running);
void cuo_exit_flush_again(void);

#endif
