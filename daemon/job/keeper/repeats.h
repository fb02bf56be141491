/* What a job has already printed, so that running it again doesn't print it twice. */
#pragma once

#include "base/table.h"
#include "base/text.h"

/* Empty when zeroed. */
struct repeats {
    struct table printed, skipped; /* how often each line was printed at all, and came again in this attempt */
    struct text line;              /* so far */
    struct text broken_off;        /* the printed beginning of a line that an attempt didn't finish */
    size_t lines;
    bool is_rerun;
};

/* Appends to `fresh` what is new in these bytes. A rerun holds back a line until it is whole, or `length` is 0. */
void repeats_filter(struct repeats *repeats, const char *bytes, size_t length, struct text *fresh);
/* Call between two attempts. */
void repeats_rewind(struct repeats *repeats);
void repeats_fini(struct repeats *repeats);
