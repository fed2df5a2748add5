/* Waits for kernels that print through the driver, in contexts that cuout may never have attached. */
#ifndef CUO_BUILTIN_API_WAIT_H
#define CUO_BUILTIN_API_WAIT_H

/* Waits for launched work in the current context, and in each primary context that is in use. It starts no context. */
void cuo_wait_for_contexts(void);

#endif
