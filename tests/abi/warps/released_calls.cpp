/* The released headers' sites, with their packed rows sent to released_producer.c in place of the library. */
#define cuout_detail_send send_from_lane
#define cuout_detail_write write_from_lane

#include "calls.h"
#include "grid.h"

int make_released_call(int call, cuout_handle handle, int number)
{
    return make_call(call, handle, number);
}
