/* The library's entry points for the code that the headers generate. Programs do not call these themselves. */
#ifndef CUOUT_DETAIL_ENTRY_H
#define CUOUT_DETAIL_ENTRY_H

#include "../wire.h"

#define CUOUT_DETAIL_EXPAND(x) x /* MSVC's traditional preprocessor passes __VA_ARGS__ on as one argument */
#define CUOUT_DETAIL_HEAD(first, ...) first
#define CUOUT_DETAIL_FORMAT(...) CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_HEAD(__VA_ARGS__, 0))
#define CUOUT_DETAIL_QUOTE(x) #x
#define CUOUT_DETAIL_SPELLING(x) CUOUT_DETAIL_QUOTE(x)

/* So that a cuout_check whose value is not used draws no warning. */
CUOUT_PURE int cuout_detail_truth(int holds)
{
    return holds;
}

#ifndef __CUDACC_RTC__
#ifdef __cplusplus
extern "C" {
#define CUOUT_NO_RETURN [[noreturn]]
#else
#define CUOUT_NO_RETURN _Noreturn
#endif

#ifdef __GNUC__
#define CUOUT_LIKE_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#else
#define CUOUT_LIKE_PRINTF(format_at)
#endif

/* A call from host code: with its row packed (C++), or with its arguments as the site's types say (C). */
CUOUT_API int cuout_detail_send(cuout_handle handle, const cuout_site *site, const char *function, cuout_chunk *row);
CUOUT_API int cuout_detail_print(cuout_handle handle, const cuout_site *site, const char *function, const char *format,
                                 ...) CUOUT_LIKE_PRINTF(4);
CUOUT_NO_RETURN CUOUT_API void cuout_detail_abort(void);

/* A translation unit that nvcc compiled. Only its own CUDA runtime can find its globals. Each gives a cudaError_t. */
typedef struct cuout_unit {
    cuout_u32 magic;
    int (*find_binding)(void **address); /* in the current context */
    int (*use_device)(void);             /* makes the context current that a launch would use */
    int (*peek_error)(void);
} cuout_unit;

CUOUT_API void cuout_detail_register(const cuout_unit *unit);
CUOUT_API void cuout_detail_unregister(const cuout_unit *unit);

#ifdef __cplusplus
}
#endif
#endif /* __CUDACC_RTC__ */

#endif
