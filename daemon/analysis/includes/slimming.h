/* Which #includes and declarations one compile could do without. It is a guess from names, which the judge checks.
 */
#pragma once

#include "includes/study.h"

#define LEAST_HEADER_SHARE 0.03 /* of a compile; a lighter header isn't worth a line of patch */
#define UNGUARDED_SHARE 0.7     /* a patch with no #ifndef wins if it saves this much of one with */

enum scope { ALL_CODE, USED_CODE };

/* Owns its lists. */
struct slimming {
    include_list removed; /* the user's lines to libraries, in the unit's order */
    include_list dropped; /* lines to headers of the user's that the source uses nothing of */
    node_list guarded;    /* unused declarations that need what is removed; none with ALL_CODE */
    double share;         /* expected to be saved */
    bool *left;           /* by file: whether it is still parsed */
    bool *own_left;       /* the same for the user's files, by `dropped` alone */
};

void slimming_plan(struct slimming *slimming, const struct study *study, enum scope scope);
/* Whether the file is gone with a header that is dropped, so that its lines need no edit. */
bool slimming_drops(const struct slimming *slimming, const struct unit *unit, int file);
/* Appends the lines that it takes out, but for those that are gone with their files. */
void slimming_list_lines(const struct slimming *slimming, const struct unit *unit, include_list *lines);
void slimming_fini(struct slimming *slimming);
