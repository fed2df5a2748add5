/* The entry point that the driver calls under `cuout run`, which names this library in CUDA_INJECTION64_PATH. */
#include "builtin/api/capture_builtin.h"
#include "builtin/base/report.h"
#include "builtin/base/symbols.h"
#include "builtin/route/routes.h"
#include "util/escape.h"
#include "util/words.h"

#include <stdlib.h>

static const char *keep_variable(const char *name)
{
    const char *value = getenv(name);
    return value ? strdup(value) : NULL;
}

/*
 * Starts the profiler at `path`. The driver loads only one injection, and `cuout run` has taken the profiler's place.
 */
static void start_profiler(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    int (*start)(void);
    if (library && cuo_find_function(library, &start, "InitializeInjection")) {
        start();
        return;
    }
    char why[1024];
    cuo_escape(why, sizeof why, dlerror());
    fprintf(stderr, "cuout: cannot start what CUDA_INJECTION64_PATH named: %s\n", why);
}

/* The driver calls this from cuInit. It starts no thread and opens no file: a process that never prints needs none. */
CUOUT_API int InitializeInjection(void);
int InitializeInjection(void)
{
    static const char *path, *globs; /* copies, since the program can change its environment */
    const char *profiler = getenv(CUOUT_RUN_PROFILER), *output = getenv("CUOUT_OUTPUT");
    path = keep_variable(CUOUT_RUN_PATH);
    globs = keep_variable(CUOUT_RUN_KERNELS);
    if (profiler)
        start_profiler(profiler);
    cuo_routes_for_run(path, globs);
    atexit(cuo_routes_report_unmatched);
    int status = cuo_capture_builtin_for_run(path || (output && cuo_trim(output).size), !profiler);
    if (status)
        cuout_detail_notify(status);
    return 1;
}
