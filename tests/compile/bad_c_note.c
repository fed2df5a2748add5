/* Compiled only, as C, with CALL as the arguments of a note. */
#include <cuout.h>

void note(const char *must_be_a_literal)
{
    (void)must_be_a_literal;
    cuout_note(CALL);
}
