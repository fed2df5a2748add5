# Adjusts each header as Doxygen reads it, for what Doxygen has no setting for.

# A program never writes the release's inline namespace.
s/^inline namespace .*/extern "C++"/

# The bodies of the macros that print are internal.
s,^#define (cuout_|printf),/** @hideinitializer */ &,

# Doxygen 1.9 drops a percent sign between backquotes.
s,`(\[?)%([^`]*)`,<tt>\1\\%\2</tt>,g
