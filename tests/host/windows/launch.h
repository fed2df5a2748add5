/* Starting Windows programs from a test. */
#ifndef WINDOWS_LAUNCH_H
#define WINDOWS_LAUNCH_H

#include "../support.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

wchar_t *widen(const char *text); /* valid until the fourth call after this one */
int wait_for_process(PROCESS_INFORMATION child);

/* Runs a program and waits for it. A relative path is looked for in the test program's folder. */
struct outcome run_program(const char *command_line);

#endif
