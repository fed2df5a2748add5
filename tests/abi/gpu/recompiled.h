/* The kernels of a file that reaches cuout through the drop-in printf and cuPrintf. */
#ifndef RECOMPILED_H
#define RECOMPILED_H

#ifdef __cplusplus
extern "C" {
#endif

/* Each function launches a kernel in the default stream. */
struct recompiled {
    void (*with_printf)(int number);
    void (*with_cuprintf)(int number); /* from two blocks of two threads */
    void (*restrict_to)(int thread, int block);
};

/* Adds a file's kernels to the program. Each recompiled file calls it before main. */
void add_recompiled(struct recompiled file);

#ifdef __cplusplus
}
#endif
#endif
