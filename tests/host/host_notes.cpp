/* Notes from a host thread in C++, whose compiler builds the label and packs the values. */
#include "support.h"

CASE(a_note_takes_four_floats)
{
    char text[4096];
    assert_non_null(getcwd(text, sizeof text));
    if (!ON_WINDOWS)
        setenv("CUOUT_NOTES_DIR", text, 1);
    cuout_note("begins");
    cuout_note("%g %g %g %g", 1.5f, 2.5f, 3.5f, 4.5f);
    assert_true(cuout_where(nullptr, 0, text, sizeof text) > 0);
    CONTAINS(text, " old: 1.5 2.5 3.5 4.5  [host_notes.cpp:");
    CONTAINS(text, " earlier: begins  [host_notes.cpp:");
}
