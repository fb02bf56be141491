/* Weights from the source alone, for a compile that never gets as far as PTX. */
#pragma once

#include "source/source.h"

/* As code_map_weigh, on nodes whose weights and stamps are zero. */
double estimate_weigh(struct program *program);
/* How many copies of its body a loop is likely to become. */
double estimate_unrolling(const struct program *program, const struct node *loop);
/* The number that a loop's pragma gives: UNKNOWN_COUNT when there is none, or no pragma. */
int64_t estimate_unroll_factor(const struct program *program, const struct node *loop);
