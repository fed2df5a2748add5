/*
 * A Linux library that is preloaded into Wine, so that no signal reaches a thread that has begun to exit.
 *
 * When a Windows process exits with threads running, Wine 8 ends each with SIGQUIT, even one that is exiting already.
 * If that thread is in pthread_join or pthread_exit, the process can crash or hang, and its exit status is lost
 * (measured: one exit in 200). Wine blocks its other signals, SIGUSR1 among them, before a thread begins to exit. So
 * this library blocks and unblocks SIGQUIT along with SIGUSR1.
 */
#include <dlfcn.h>
#include <signal.h>

static __typeof__(pthread_sigmask) *real_sigmask;

__attribute__((constructor)) static void find_real_sigmask(void)
{
    real_sigmask = dlsym(RTLD_NEXT, "pthread_sigmask");
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    if (how == SIG_SETMASK || !set || !sigismember(set, SIGUSR1))
        return real_sigmask(how, set, old);
    sigset_t wider = *set;
    sigaddset(&wider, SIGQUIT);
    return real_sigmask(how, &wider, old);
}
