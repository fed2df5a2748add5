/*
 * A Linux library that is preloaded into Wine, so that no signal reaches a thread that has begun to exit.
 *
 * When a Windows process exits with threads running, Wine 8 ends each with SIGQUIT, even one that is in pthread_exit
 * already. That thread then crashes, or dies holding the dynamic linker's lock so that wineserver has to kill the
 * process. Either way the exit status is lost (measured: one exit in 200).
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

static __typeof__(pthread_exit) *real_exit;

__attribute__((constructor)) static void find_real_exit(void)
{
    real_exit = dlsym(RTLD_NEXT, "pthread_exit");
}

void pthread_exit(void *result)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    real_exit(result);
    __builtin_unreachable();
}
