/* The identity of this process and its host, on Linux. */
#include "os/job.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

unsigned cuo_process_id(void)
{
    return (unsigned)getpid();
}

bool cuo_process_exists(unsigned process)
{
    return !kill((pid_t)process, 0) || errno != ESRCH;
}

/* By proc(5), the start is the 22nd field of the process's stat file. */
uint64_t cuo_process_start(unsigned process)
{
    char text[1024];
    snprintf(text, sizeof text, "/proc/%u/stat", process);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    const char *at = fgets(text, sizeof text, file) ? strrchr(text, ')') : NULL;
    fclose(file);
    for (int field = 2; at && field < 22; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

uint64_t cuo_random(void)
{
    uint64_t number;
    return getrandom(&number, sizeof number, GRND_NONBLOCK) == sizeof number ? number : 0;
}

void cuo_host_name(char name[CUO_HOST_BYTES])
{
    memset(name, 0, CUO_HOST_BYTES);
    gethostname(name, CUO_HOST_BYTES - 1);
}

const char *cuo_program(void)
{
    return program_invocation_name;
}
