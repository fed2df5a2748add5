/* Kernels that call each kind of site. sender.cu is compiled with the current headers, and with those of release 0.1.
 */
#pragma once

#include <vector>

enum : unsigned { TIMED_CALLS = 64 };

struct Sender {
    const char *site;
    void (*flood)();                 /* one call in each thread */
    void (*time_calls)(long long *); /* TIMED_CALLS calls in each thread; stores the cycles for each */
};

/* The first of each is the built-in printf. */
std::vector<Sender> current_senders();
std::vector<Sender> released_senders();
