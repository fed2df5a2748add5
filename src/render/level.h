/* How each level is written. */
#ifndef CUO_LEVEL_H
#define CUO_LEVEL_H

#include <cuout/types.h>

static const struct level {
    const char *name, *capitals, *coloured;
} cuo_levels[CUOUT_ERROR + 1] = {[CUOUT_TRACE] = {"trace", "TRACE", "\033[2mTRACE\033[0m"},
                                 [CUOUT_DEBUG] = {"debug", "DEBUG", "\033[36mDEBUG\033[0m"},
                                 [CUOUT_INFO] = {"info", "INFO", "\033[32mINFO\033[0m"},
                                 [CUOUT_WARN] = {"warn", "WARN", "\033[33mWARN\033[0m"},
                                 [CUOUT_ERROR] = {"error", "ERROR", "\033[1;31mERROR\033[0m"}};

#endif
