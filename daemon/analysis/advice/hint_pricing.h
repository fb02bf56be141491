/* A hint changes kernels, so `fix` makes one only if the GPU has run each of those, with the same outputs in time.
 */
#pragma once

#include "advice/advisor.h"
#include "search/why.h"

/* How kernels are run, which is the errand's to know. */
struct hint_pricer {
    fix_runner *rank_fixes;
    /* Gives what price_runs does for the two versions, or NULL. */
    json_t *(*run)(struct subject *subject, struct probe *original, const struct probe *changed, struct error *err);
    double most_ratio; /* of a kernel's time to its original's */
};

/* Sets the advice's verification: whether it "passed", and a "summary" that is a clause. */
void hint_pricing_run(struct advisor *advisor, struct advice *advice, const recompile_list *recompiles);
