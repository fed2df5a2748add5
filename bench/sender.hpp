/*
 * Kernels that call each kind of site. sender.cu is compiled twice: with the current headers, and with release 0.1's.
 */
#pragma once

#include <vector>

enum : unsigned { TIMED_CALLS = 64 };

struct Sender {
    const char *site;                /* the label of its rows */
    bool is_built_in;                /* the site is CUDA's own printf */
    bool is_failed_check;            /* the host shows only the first few of its messages */
    bool has_string;                 /* its frames are larger, so fewer calls fit in the ring */
    void (*flood)();                 /* one call in each thread */
    void (*time_calls)(long long *); /* TIMED_CALLS calls in each thread; stores the cycles per call */
};

/* Both lists have the same sites in the same order, and start with the built-in printf. */
std::vector<Sender> current_senders();
std::vector<Sender> released_senders();
