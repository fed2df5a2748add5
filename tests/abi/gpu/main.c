/* The GPU programs' main function, which runs the one case that it is given. It has no kernel of any release. */
#include "check.h"
#include "gpu.h"

enum { MOST_CASES = 32 };

static struct {
    const char *name;
    void (*run)(void);
} cases[MOST_CASES];
static int case_count;

void enrol(const char *name, void (*run)(void), bool is_child)
{
    CHECK(!is_child && case_count < MOST_CASES);
    cases[case_count].name = name;
    cases[case_count++].run = run;
}

int main(int argc, char **argv)
{
    int chosen = 0, devices = 0;
    while (argc == 2 && chosen < case_count && strcmp(argv[1], cases[chosen].name) != 0)
        chosen++;
    CHECK(argc == 2 && chosen < case_count);
    if (cudaGetDeviceCount(&devices) != cudaSuccess || !devices) {
        puts("skipped: there is no GPU");
        return SKIPPED;
    }
    OK(cudaSetDevice(0));
    cases[chosen].run();
    return EXIT_SUCCESS;
}
