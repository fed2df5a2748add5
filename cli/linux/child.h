/* Runs a program in a child process, in such a way that the command still stands for the program. */
#ifndef CLI_CHILD_H
#define CLI_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

/* Returns true if a debugger or another tracer is attached to this process. By default it would not follow a child. */
bool is_traced(void);

/*
 * Forks, and returns as fork does. The child is killed if this process is. This process holds its signals for
 * wait_for_child. It closes the pipes and sockets that it inherited, except stderr, so that each ends when the child
 * closes it.
 */
pid_t fork_child(void);

/* Passes signals on to the child until it ends. Returns its status, as waitpid gives it. */
int wait_for_child(pid_t child);

/* Ends this process as a child with this `status` ended: with the same exit status, or by the same signal. */
_Noreturn void exit_as_child(int status);

#endif
