/* Asking `why` about the findings of `check`. */
#pragma once

#include "cli.h"

/*
 * Gives each finding about a compile its "cause", and moves its "file" and "line" there; or else says in
 * "unexplained" why it has none. All searches together end within the budget, and none changes the verdict.
 * `baseline` is the path of that file.
 */
void explain_findings(const struct invocation *invocation, json_t *findings, const char *baseline, double budget_s);
