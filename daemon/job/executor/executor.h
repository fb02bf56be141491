/* The one seam for "run this under these limits and report": on this machine, or in a Slurm allocation. */
#pragma once

#include "protocol/job_record.h"
#include "protocol/order.h"
#include "protocol/settings.h"

#include <errno.h>

/* Borrows its pointers. All but `slots` is for Slurm. */
struct executor_plan {
    const struct slurm_settings *slurm; /* NULL for this machine */
    int slots;
    int cores_each; /* 0 is 1 */
    int64_t slot_bytes;
    double time_s; /* 0 leaves it to the partition */
    bool needs_gpu;
    bool is_one_job;           /* so that the allocation's limits are the job's own */
    const char *shared_folder; /* must exist, and be the same on the nodes */
};

#define EXECUTOR_NOTHING_YET (-EAGAIN)

/* A slot runs one keeper at a time, and is busy from `start` until `wait` has returned it. */
struct executor {
    int (*start)(struct executor *executor, int slot, const struct order *order, char *const *argv, const char *cwd,
                 struct error *err);
    void (*cancel)(struct executor *executor, int slot);
    /*
     * Returns a slot whose keeper has ended, with its record, which the caller frees, or NULL if it left none.
     * Returns EXECUTOR_NOTHING_YET at the time-out, when `wake_fd` is readable, or for no reason. After any other
     * error every slot is free.
     */
    int (*wait)(struct executor *executor, int wake_fd, int timeout_ms, struct job_record **record,
                struct error *err);
    /* Cancels what still runs, waits for its end, and frees the executor. */
    void (*close)(struct executor *executor);
};

/* Nothing is allocated from Slurm until a slot is started. */
struct executor *executor_open(const struct executor_plan *plan);
/* Runs one command in slot 0, and gives its record or NULL. A readable `cancel_fd` gives -ECANCELED. */
struct job_record *executor_run(struct executor *executor, const struct order *order, char *const *argv,
                                const char *cwd, int cancel_fd, struct error *err);
/* What a slot may use when its command's own limit doesn't say. */
int64_t executor_slot_bytes(const struct slurm_settings *slurm);
