/* Whether the program has switched notes on or off. Any thread may call these functions, which take no lock. */
#ifndef CUO_NOTES_SWITCH_H
#define CUO_NOTES_SWITCH_H

#include <stdbool.h>

void cuo_notes_switch(bool on);

/* Returns what cuo_notes_switch was last given, or before its first call the opposite of `are_off_by_default`. */
bool cuo_notes_are_on(bool are_off_by_default);

#endif
