/* Replaying the launches of a captured file, with the captured code or with other code, and judging the outputs. */
#pragma once

#include "device/run.h"

/*
 * Gives the answer of `run` for the costliest launch that ran, with all in "launches" and their sum in "verify".
 * Each has a "verify" of its own, and no "median_us" if it failed. Only code whose original gives the captured
 * outputs is called wrong. The launch may have "proofs": the "launches" of an earlier answer, whose code is then
 * the original, and which are the only ones to run.
 */
json_t *replay_run(const struct run_plan *plan, struct error *err);
/* Refuses a launch whose file is damaged, or holds nothing for these kernels. They may be unknown, and so none. */
int replay_check(const json_t *launch, const kernel_list *kernels, struct error *err);
