/* What a search is asked, and what it may use. All of it is borrowed. */
#pragma once

#include "executor/executor.h"
#include "protocol/home.h"

struct question {
    const json_t *params; /* of the socket's method */
    const json_t *job;    /* from the history; NULL when `params` holds a command */
    const struct home *home;
    const char *folder;                 /* for the search to make, and to remove */
    const struct slurm_settings *slurm; /* where probes compile; NULL for this machine */
    struct executor *gpu;               /* where kernels run; likewise */
    double budget_s;
    int slots;
    bool background;
    int cancel_fd; /* readable means wind up */
    void (*progress)(const char *text);
    void (*keep_run)(json_t *run); /* takes the reference */

    /* The history's answers, as new references or NULL. */
    json_t *(*earlier_jobs)(const char *source, int64_t before_id);
    json_t *(*producer_of)(const char *output);
    json_t *(*last_launch)(const char *symbol);
};
