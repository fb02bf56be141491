/* A few of a kernel's many instantiations, which stand for all of them in narrow probes. */
#pragma once

#include "probe/subject.h"

struct gauge;

/* Empty when zeroed. */
struct sample {
    const struct node *kernel;
    int stride;                /* one instantiation in so many keeps its body */
    struct probe *some, *none; /* unedited compiles, with those and with none of them */
    bool is_in_use;
};

/* Starts measuring one, if the compile is long and most of its code is like instantiations of one template. */
void sample_start(struct sample *sample, struct subject *subject, const struct gauge *narrow);
/* Waits for that. If the sample can stand for the whole, it is put in use, and the gauge is scaled down to it. */
void sample_adopt(struct sample *sample, struct subject *subject, struct gauge *narrow);
/* Adds its edits to settled ones, while it is in use. */
void sample_apply(const struct sample *sample, edit_list *edits);
