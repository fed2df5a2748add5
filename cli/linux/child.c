/* Starts a child process, passes signals on to it, and ends as it did. */
#include "child.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns every signal but those of job control, which must stop this process too for a shell to notice. */
static sigset_t held_signals(void)
{
    sigset_t signals;
    sigfillset(&signals);
    sigdelset(&signals, SIGTSTP);
    sigdelset(&signals, SIGTTIN);
    sigdelset(&signals, SIGTTOU);
    return signals;
}

bool is_traced(void)
{
    static const char field[] = "TracerPid:";
    char line[128];
    bool has_tracer = false;
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return false;
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, field, strlen(field)))
            has_tracer = strtol(line + strlen(field), NULL, 10) != 0;
    fclose(status);
    return has_tracer;
}

/* Keeps stderr for complaints, and keeps files, since closing one would release this process's fcntl locks on it. */
static void close_inherited_pipes(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return;
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        struct stat file;
        int fd = (int)strtol(entry->d_name, NULL, 10);
        bool is_inherited = *entry->d_name != '.' && !fcntl(fd, F_GETFD); /* exec closed any with FD_CLOEXEC */
        if (is_inherited && fd != STDERR_FILENO && !fstat(fd, &file) &&
            (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode)))
            close(fd);
    }
    closedir(descriptors);
}

pid_t fork_child(void)
{
    sigset_t held = held_signals(), old_mask;
    struct sigaction old_action;
    sigprocmask(SIG_BLOCK, &held, &old_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &old_action); /* SIG_IGN would discard the status */
    pid_t parent = getpid(), child = fork();
    if (child > 0) {
        close_inherited_pipes();
        return child;
    }
    if (!child && !prctl(PR_SET_PDEATHSIG, SIGKILL) && getppid() != parent)
        raise(SIGKILL);
    sigaction(SIGCHLD, &old_action, NULL);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    return child;
}

/* A terminal signals its whole foreground group, except that a hangup goes to the session's leader alone. */
static bool is_from_terminal_to_group(const siginfo_t *info)
{
    int number = info->si_signo;
    return info->si_code == SI_KERNEL &&
           (number == SIGINT || number == SIGQUIT || number == SIGWINCH || (number == SIGHUP && getsid(0) != getpid()));
}

int wait_for_child(pid_t child)
{
    sigset_t held = held_signals();
    int status = 0;
    while (!waitpid(child, &status, WNOHANG)) {
        siginfo_t info;
        int number = sigwaitinfo(&held, &info);
        if (number > 0 && number != SIGCHLD && !is_from_terminal_to_group(&info) && info.si_pid != child)
            kill(child, number);
    }
    return status;
}

void exit_as_child(int status)
{
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    prctl(PR_SET_DUMPABLE, 0); /* a core file of this process would replace the child's */
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(WTERMSIG(status));
    exit(128 + WTERMSIG(status)); /* process 1 of a container cannot signal itself */
}
