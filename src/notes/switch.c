/* The switch behind cuout_set_notes. */
#include "notes/switch.h"

#include "os/os.h"

enum { UNSET, OFF, ON };
static int position; /* atomic */

void cuo_notes_switch(bool on)
{
    cuo_store(&position, on ? ON : OFF);
}

bool cuo_notes_are_on(bool are_off_by_default)
{
    int now = cuo_load(&position);
    return now == UNSET ? !are_off_by_default : now == ON;
}
