/* Prints the calling thread's last error. */
#include "os/os.h"
#include "util/error.h"

void cuo_print_error(void)
{
    char line[sizeof "cuout: \n" + CUO_ERROR_BYTES];
    snprintf(line, sizeof line, "%s\n", cuout_last_error());
    cuo_write_stderr(line);
}
