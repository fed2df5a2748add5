/* main is plain C, and the kernel is in another file behind a C wrapper. One attach serves both. */
#include "../check.h"

void launch_greeting(void);

int main(void)
{
    check(cuout_attach());
    launch_greeting();
    check(cuout_sync(NULL));
    cuout_printf("and hello from %s\n", "plain C");
    return 0;
}
