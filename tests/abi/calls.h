/* A site of each kind, for C, C++, nvcc and NVRTC. Every release compiles this, so it keeps to 0.1's interface. */
#ifndef CALLS_H
#define CALLS_H

#include "call.h"

#include <cuout.h>

#if defined(__CUDACC__)
#define CALLER static __device__
#define SHARED_CALLER __device__ inline __attribute__((noinline))
#elif defined(__cplusplus)
#define CALLER static
#define SHARED_CALLER inline
#else
#define CALLER static
#define SHARED_CALLER static
#endif

/* The library tells sites apart by their file and line, and each compiler spells this file's path in its own way. */
#line 100 "calls.h"

/* In C++ the linker keeps one copy of this function, which can be from either release. */
SHARED_CALLER int say_from_shared_function(cuout_handle handle, int number)
{
    return cuout_fprintf(handle, "shared %d\n", number);
}

/* Returns the call's status. */
CALLER int make_call(int call, cuout_handle handle, int number)
{
    const short shorts[] = {-1, 2, 3};
    const int record[RECORD_WORDS] = {number, number + 1, number + 2, number + 3, number + 4};
    const char *format = number ? "<%d %s>\n" : (const char *)0;
    switch (call) {
    case CALL_NUMBER:
        return cuout_fprintf(handle, "%d\n", number);
    case CALL_DEFAULT:
        return cuout_printf("%d\n", number);
    case CALL_VALUES:
        return cuout_fprintf(handle, "%c %lld %u %.2f %llx %g %p %d\n", 'c', -5000000000LL, 4000000000U, 0.25F,
                             0xfedcba9876543210ULL, 1e100, (void *)0x1230, cuout_array(shorts, 3));
    case CALL_STRINGS:
        return cuout_fprintf(handle, "%s|%*s|%.3s|%s|%ls\n", "", number, "ab", "abcdef", FLOOD_LETTERS, L"wide");
    case CALL_RUN_FORMAT:
        return cuout_fprintf(handle, format, number, "text");
    case CALL_AT:
        return cuout_flog_at(handle, "caller.c", number, CUOUT_WARN, "at %s", "a place");
    case CALL_LEVEL:
        return cuout_flog(handle, number, "level %d", number);
    case CALL_ONCE:
        return cuout_flog_once(handle, CUOUT_INFO, "once %d", number);
    case CALL_SHARED:
        return say_from_shared_function(handle, number);
    case CALL_CHECK:
        return cuout_check(number == 0, "it is %d", number);
    case CALL_ASSERT:
        cuout_assert(number == 0, "it is %d", number);
        return CUOUT_OK;
    case CALL_RECORD:
        return cuout_write(handle, record, sizeof record);
    default:
        if (number % 2)
            return cuout_fprintf(handle, "%d %s\n", number, &FLOOD_LETTERS[number % FLOOD_CHOICES]);
        return cuout_fprintf(handle, "%d\n", number);
    }
}

#endif
