/* The rings that the drain reads, and the news that goes back on their boards. */
#ifndef CUO_SOURCE_H
#define CUO_SOURCE_H

#include "runtime/state.h"

/* Without the lock. A source that is never added is released by cuo_source_destroy; otherwise the drain does that. */
int cuo_source_create(struct source **source, int device, bool watchdog);
int cuo_source_create_for_cpu(struct source **source, int device, bool watchdog); /* with a port in host memory */
void cuo_source_destroy(struct source *source);

/* The rest are under the lock. */
void cuo_source_add(struct source *source);

/* A batch holds its source's ring from its position on, until it is let go. */
void cuo_source_hold(struct source *source, struct batch *batch);
void cuo_source_let_go(struct batch *batch);

/* Tells every producer how the output stands. */
void cuo_post_news(const struct output *out);

#endif
