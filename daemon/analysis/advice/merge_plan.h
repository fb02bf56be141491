/* Which files of a build may be worth compiling as one. It goes by their commands and their text; the judge
 * decides. */
#pragma once

#include "advice/merge_configurations.h"
#include "advice/merge_states.h"

/* Its owner ends each list, and frees `at`. */
typedef VEC(compile_list) merge_plan;

/* Empty when zeroed but for the advisor. Owns the rest. */
struct merge_planner {
    struct advisor *advisor;
    struct merge_states states;
    struct header_states headers;
    char *obstacle; /* a clause on the first thing that kept two files apart; or NULL */
};

/* Appends sets of two or more of the compiles. */
void merge_plan_add(struct merge_planner *planner, const compile_list *compiles, merge_plan *plan);
/* Divides its units until the build fills the cores, and drops those that it would have to wait for. */
void merge_plan_fill_cores(struct merge_planner *planner, merge_plan *plan);
/* Takes the clause, and keeps it if it is the first. */
void merge_plan_note_obstacle(struct merge_planner *planner, char *clause);
/* Whether the compile spends enough of its time on what others do too. */
bool merge_plan_is_candidate(struct catalog *catalog, const struct compile *compile);
double merge_plan_saving_s(const compile_list *members);
void merge_plan_fini(merge_plan *plan);
void merge_planner_fini(struct merge_planner *planner);
