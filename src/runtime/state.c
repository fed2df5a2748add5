/* The one instance of the runtime's shared state. */
#include "runtime/state.h"

struct runtime cuo = {.lock = CUO_MUTEX_INIT(LOCK_OUTPUTS), .progress = CUO_COND_INIT};
_Thread_local struct output *cuo_in_sink;
