/* The host side, as C++. */
#include "host_side.c" /* NOLINT(bugprone-suspicious-include) */
