/* The identity of this process and its host, on Windows. */
#include "os/windows/win32.h"

#include <ntsecapi.h>

unsigned cuo_process_id(void)
{
    return GetCurrentProcessId();
}

bool cuo_process_exists(unsigned process)
{
    HANDLE handle = OpenProcess(SYNCHRONIZE, FALSE, process);
    if (!handle)
        return GetLastError() == ERROR_ACCESS_DENIED;
    bool runs = WaitForSingleObject(handle, 0) == WAIT_TIMEOUT;
    CloseHandle(handle);
    return runs;
}

uint64_t cuo_process_start(unsigned process)
{
    FILETIME start, unused[3];
    HANDLE handle = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, process);
    if (!handle)
        return 0;
    bool is_known = GetProcessTimes(handle, &start, &unused[0], &unused[1], &unused[2]);
    CloseHandle(handle);
    return is_known ? cuo_time_of(start) : 0;
}

uint64_t cuo_random(void)
{
    uint64_t number;
    return RtlGenRandom(&number, sizeof number) ? number : 0;
}

void cuo_host_name(char name[CUO_HOST_BYTES])
{
    wchar_t wide[CUO_HOST_BYTES];
    DWORD count = CUO_HOST_BYTES;
    memset(name, 0, CUO_HOST_BYTES);
    if (GetComputerNameExW(ComputerNameDnsHostname, wide, &count))
        WideCharToMultiByte(CP_UTF8, 0, wide, (int)count, name, CUO_HOST_BYTES - 1, NULL, NULL);
}

static const char *program;

static void find_program(void)
{
    wchar_t path[4096] = L"";
    GetModuleFileNameW(NULL, path, sizeof path / sizeof *path);
    program = cuo_narrow(path);
}

const char *cuo_program(void)
{
    static cuo_once_flag once = CUO_ONCE_INIT;
    cuo_once(find_program, &once);
    return program ? program : "";
}
