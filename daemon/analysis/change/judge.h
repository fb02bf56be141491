/*
 * The one place that gives a change its proof. It tries the change with every compile and link that it reaches, and
 * goes by what the compiler makes of them. A proposer's claim only chooses what is checked.
 */
#pragma once

#include "change/reach.h"
#include "change/recompile.h"

/* Sets the change's proof. With `recompiles`, it tries every compile even after one has failed, and appends them.
 */
void judge_change(struct catalog *catalog, struct change *change, recompile_list *recompiles);
/* What judge_change will compare, so that a proposer can start the unchanged side early. */
enum form judge_form(const struct change *change);
/* Roughly the CPU time that judging it with these compiles takes, if each then costs `share_left` of what it did.
 */
double judge_cost_s(const struct change *change, const compile_list *compiles, double share_left);
