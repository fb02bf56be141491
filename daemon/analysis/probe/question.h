/* What `why`, `profile` or `tune` is asked, and what it may use. All of it is borrowed. */
#pragma once

#include "executor/executor.h"
#include "probe/job.h"
#include "protocol/home.h"

struct question {
    const struct job *job;
    const char *metric, *match, *repro; /* each may be NULL */
    const json_t *launch;               /* as gpu/device reads it, or NULL */
    bool exhaustive;

    const struct home *home;
    const char *folder;                 /* for the search to make, and to remove */
    const struct slurm_settings *slurm; /* where probes compile; NULL for this machine */
    struct executor *gpu;               /* where kernels run; likewise */
    struct executor *(*open_executor)(const struct executor_plan *plan); /* for the probes */
    double budget_s;
    int slots;
    bool background;
    int cancel_fd; /* readable means wind up */
    void (*progress)(const char *text);
    void (*preview)(json_t *known); /* takes the reference, as does the next */
    void (*keep_run)(json_t *run);

    /* The history's answers. The first two append to `jobs`, newest first; the last gives a new reference. */
    void (*earlier_jobs)(const char *source, int64_t before_id, job_list *jobs);
    void (*producer_of)(const char *output, job_list *jobs);
    json_t *(*last_launch)(const char *symbol);
};
