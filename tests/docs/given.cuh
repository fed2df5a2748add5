/* The names that the manual's snippets take for granted. */
#include <cuout/builtin.h>
#include <cuout/cuout.hpp>

#include <cuda_fp16.h>
#include <iostream>
#include <sstream>

extern cuout_output *out, *queue, *solver_log, *job_log, *outer;
extern cuout_handle handle, results;
extern cuout_reader *reader;
extern const cuout_message *message;
extern cudaStream_t stream;
extern cudaGraph_t graph;
extern struct CUmod_st *module;
extern struct CUlib_st *library;
extern unsigned blocks, threads;
extern dim3 grid, block;
extern int status, i, n;
extern size_t size;
extern float r, *row, *logits;
extern void *histogram;
extern long long candidate, result;

__global__ void kernel();
__global__ void step(cuout_handle);
__global__ void solve(cuout_handle);
bool is_hit(long long);
void use(long long);
void library_call();
void log_diagnostic(void *, int, const char *);
int add_to_histogram(void *, const cuout_batch *);
