/* Working out which #includes can go, and which narrower ones must take their place. A compile is the judge. */
#pragma once

#include "search/search.h"
#include "search/usage.h"

typedef VEC(const struct unit_include *) include_list;

/* What all slimmings of one compile share. Owns its arrays. */
struct header_costs {
    const struct unit *unit;
    const struct source *main_source;
    struct usage usage;
    double *share; /* of the whole cost, by file */
};

/* What compiles have shown so far. Owns its lists. */
struct lessons {
    need_list needs;
    node_list needy;   /* unused declarations that don't compile without the headers */
    include_list kept; /* lines that must stay, for no reason that is known */
};

enum scope { ALL_CODE, USED_CODE };

/* Owns its lists. */
struct slimming {
    include_list removed; /* the user's lines to libraries, in the unit's order */
    include_list dropped; /* lines to headers of the user's that the source uses nothing of */
    struct strings added; /* spellings */
    node_list guarded;    /* unused declarations that need what is removed */
    double share;         /* expected to be saved */
    bool *left;           /* by file: whether it is still parsed */
};

void slimming_init_costs(struct header_costs *costs, const struct search *search);
/* The same outside a search, with shares of the profile's whole time. */
void slimming_init_costs_by_time(struct header_costs *costs, const struct subject *subject,
                                 const struct evidence *evidence, const struct profile *profile);
void slimming_fini_costs(struct header_costs *costs);
void slimming_plan(struct slimming *slimming, const struct header_costs *costs, const struct lessons *lessons,
                   enum scope scope);
/* The share of the cost in a header and all that it includes, but for the files that `known` marks, if it isn't
 * NULL. */
double slimming_share_of(const struct header_costs *costs, int file, const bool *known);
/* How to include the public header that meets the need, and which `file` that is; or NULL. */
const char *slimming_header_for(const struct header_costs *costs, const struct need *need, int *file);
/* Whether a line is gone with a header that is dropped, so that it needs no edit. */
bool slimming_drops(const struct slimming *slimming, const struct unit *unit, int file);
void slimming_fini(struct slimming *slimming);
