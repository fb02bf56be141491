/* Which files of a build may be worth compiling as one. It goes by their commands and their text; the judge
 * decides. */
#pragma once

#include "advice/advisor.h"

/* Its owner ends each list, and frees `at`. */
typedef VEC(compile_list) merge_plan;

/* Appends sets of two or more of the compiles. */
void merge_units_plan(struct catalog *catalog, const compile_list *compiles, merge_plan *plan);
void merge_units_fini(merge_plan *plan);
/* The new file that includes the members. Needs unity_fini. */
struct unity merge_units_write(struct catalog *catalog, const compile_list *members);
