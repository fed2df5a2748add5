/* A kernel whose launch failed prints nothing, and a wait for it succeeds. This says why the output is silent. */
#ifndef CUO_ATTACH_FAILED_LAUNCH_H
#define CUO_ATTACH_FAILED_LAUNCH_H

/*
 * Queues a diagnostic if the CUDA runtime holds an error for this thread that a launch can give. Says each error once,
 * until the program clears it. Leaves CUDA's error and cuout's last error as they are.
 */
void cuo_report_failed_launch(void);

#endif
