/* Where cicc's time goes, from nvcc's --fdevice-time-trace (CUDA 12.8 on). */
#pragma once

#include "base/json.h"

enum span_kind {
    SPAN_FRONT_END,
    SPAN_HEADER,   /* named by its path */
    SPAN_TEMPLATE, /* an instantiation, named without its arguments */
    SPAN_BODY,     /* of a function that is no template */
    SPAN_DEFERRED, /* the instantiating that waits for the end of the source */
    SPAN_WRAP_UP,  /* work on all that was parsed */
    SPAN_BACK_END,
    SPAN_FUNCTION, /* optimising one, named by its symbol */
};

struct span {
    enum span_kind kind;
    char *name;
    double start_s, length_s;
    double own_s; /* outside the spans within it */
    int parent;   /* an index, or -1 */
};

/* By their starts, so parents come first. Owns the names. */
typedef VEC(struct span) span_list;

/* The spans of the file that are long enough to matter, in a form to keep. A file may be half a gigabyte. */
json_t *trace_condense(const char *path);
json_t *trace_condense_text(const char *text, size_t length);
/*
 * Reads that form, or NULL. The trace tells the time on the wall, so a busy moment would count against whatever
 * the compiler was at. With the compile's `pace`, which may be NULL, the spans are in seconds of CPU.
 */
void trace_read(const json_t *condensed, const json_t *pace, span_list *spans);
void trace_free(span_list *spans);
