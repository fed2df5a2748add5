/* Decides where each kernel's text goes. None of this calls CUDA. */
#ifndef CUO_ROUTES_H
#define CUO_ROUTES_H

#include "builtin/kernels.h"

/* What `cuout run` asks for: a path with %k, and globs, one to a line. Either can be NULL, and both must last. */
void cuo_routes_for_run(const char *path, const char *globs);
void cuo_routes_show_names(bool shows);
/* Says so where a run's globs have matched no kernel that prints. */
void cuo_routes_report_unmatched(void);

int cuo_routes_set_kernel(const char *glob, cuout_output *out);
int cuo_routes_set_thread(cuout_output *out, cuout_output **previous);
void cuo_routes_clear(void);

/* Must a launch of it be marked? NULL is a kernel that is not known, and may print. */
bool cuo_needs_launch_tag(const struct kernel *kernel);
/* For a launch by this thread. */
struct label cuo_label_of(struct kernel *kernel);
/* Differs whenever a label for this thread might. It notices closed outputs, so it comes before cuo_label_of. */
uint64_t cuo_routes_version(void);

/* The output for text whose kernel is not known, where a run has a file for it; else zero. */
uint32_t cuo_output_for_unknown(void);

static inline bool cuo_same_label(struct label a, struct label b)
{
    return a.kernel == b.kernel && a.output == b.output && a.flags == b.flags;
}

#endif
