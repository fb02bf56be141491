/* Lines of the user's shared headers that go, or that a source may opt out of. */
#pragma once

#include "advice/catalog.h"
#include "advice/change.h"

struct cut_range {
    char *path;
    int first, last;
    bool is_include; /* and else a declaration that needs one */
};

/* Empty when zeroed. Owns everything but the floor. */
struct header_cut {
    VEC(struct cut_range) ranges;
    char *macro;          /* by which a source opts out; NULL when the lines go for all */
    struct change change; /* of the headers */
    const struct measurement *floor;
};

/* Adds the ranges of a proposal (see header_study.h), each once, but for its light #includes. */
void header_cut_add(struct header_cut *cut, const json_t *proposal);
bool header_cut_holds(const struct header_cut *cut, const char *path, int line);
/* Makes the change anew: the ranges are removed, or put under #ifndef. */
void header_cut_edit(struct header_cut *cut, struct catalog *catalog);
void header_cut_fini(struct header_cut *cut);
