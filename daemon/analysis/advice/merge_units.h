/* Which files of a build may be compiled as one, judged by their commands and their text. A compile is the proof.
 */
#pragma once

#include "advice/advisor.h"

/* Owns both. */
struct merge_unit {
    compile_list members;   /* the first includes the others */
    struct attempt attempt; /* zero until it is compiled */
};

typedef VEC(struct merge_unit) merge_unit_list;

/* Appends units of two members or more. */
void merge_units_plan(struct advisor *advisor, merge_unit_list *units);
/* What the first member gets at its end. The caller frees it. */
char *merge_unit_lines(struct catalog *catalog, const struct merge_unit *unit);
/* Adds the edits by which the first member includes the others, and those are empty when compiled alone. */
void merge_unit_edit(struct catalog *catalog, const struct merge_unit *unit, struct change *change);
void merge_units_fini(merge_unit_list *units);
