/* The identity of this process and its host, on Linux. */
#include "os/job.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

unsigned cuo_process_id(void)
{
    return (unsigned)getpid();
}

bool cuo_process_exists(unsigned process)
{
    return !kill((pid_t)process, 0) || errno != ESRCH;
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
