/* Work on many compiles in one pool. Only a few are open at a time, as a build's sources wouldn't fit in memory. */
#pragma once

#include "change/build.h"

/*
 * Goes on with one item: it asks for probes and reads those that have ended, but never waits. Returns whether the
 * item is done. Otherwise it is called again when a probe has ended.
 */
typedef bool batch_step(void *data, size_t index);
/* Begins the items in order, whenever a slot is free. Once the prober is halted, it begins no more. */
void batch_run(struct prober *prober, const char *activity, size_t count, batch_step *step, void *data);

/* A compile whose sources are loaded, so that it can be probed. It never moves. */
struct opened {
    const struct compile *compile;
    struct subject *subject;          /* NULL if it can't be replayed, and `trouble` says why */
    const struct measurement *before; /* with its kernels; the result is unknown for a compile that was no job */
    struct error trouble;

    struct job job;
    struct subject own;
};

/* Both need opened_free. The second takes a snapshot to use instead of the compile's own. */
struct opened *opened_new(struct prober *prober, const struct compile *compile);
struct opened *opened_new_with(struct prober *prober, const struct compile *compile, struct snapshot snapshot);
void opened_free(struct opened *opened);

/* A step for one open compile. `*state` is its own, and NULL at first; the step frees it when it is done. */
typedef bool batch_visitor(void *data, size_t index, struct opened *opened, void **state);
/* Passes over a compile that can't be replayed, and sets `trouble` to the first reason unless that has a code. */
void batch_visit(struct prober *prober, const char *activity, const compile_list *compiles, batch_visitor *visit,
                 void *data, struct error *trouble);
