/* The choices that `tune` sweeps: a few axes, each with the original as its choice 0. */
#pragma once

#include "probe/subject.h"
#include "profile/code_map.h"
#include "search/site.h"

enum { MOST_AXES = 6, MOST_CHOICES = 16 };

struct choice {
    char *label;
    edit_list edits;
    char *flags;      /* or NULL */
    int most_threads; /* in a block, under its launch bounds; 0 for any */
};

struct axis {
    struct choice choices[MOST_CHOICES];
    int count;
};

/* Empty when zeroed. Owns its choices. */
struct space {
    struct axis axes[MOST_AXES];
    int count;
};

/* One choice on each axis. */
struct point {
    int at[MOST_AXES];
};

/* `registers` is what the original uses, and `threads` the block size; either is 0 if unknown. */
void space_init(struct space *space, struct subject *subject, struct code_map *map, const char *symbol,
                int registers, int threads);
void space_fini(struct space *space);
/* Appends the point's edits and flags, and what they are in words. Returns its most_threads. */
int space_describe(const struct space *space, const struct point *point, edit_list *edits, struct text *flags,
                   struct text *label);
/* Steps through all points, from the original. Returns false after the last. */
bool space_next(const struct space *space, struct point *point);
