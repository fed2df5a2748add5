/* The format cases again as C++17, where a call site is built from templates. */
#include "formats.c" // NOLINT(bugprone-suspicious-include)
