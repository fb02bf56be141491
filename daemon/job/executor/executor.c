#include "executor/executor.h"

#include "base/units.h"
#include "executor/local.h"
#include "executor/slurm.h"

#include <poll.h>

struct executor *executor_open(const struct executor_plan *plan)
{
    return plan->slurm ? slurm_open(plan) : local_open(plan->slots);
}

struct job_record *executor_run(struct executor *executor, const struct order *order, char *const *argv,
                                const char *cwd, int cancel_fd, struct error *err)
{
    struct job_record *record = NULL;
    int rc = executor->start(executor, 0, order, argv, cwd, err);

    for (rc = rc < 0 ? rc : EXECUTOR_NOTHING_YET; rc == EXECUTOR_NOTHING_YET;) {
        if (poll(&(struct pollfd){cancel_fd, POLLIN, 0}, 1, 0) > 0) {
            executor->cancel(executor, 0);
            rc = error_set(err, -ECANCELED, "it was cancelled");
        } else {
            rc = executor->wait(executor, cancel_fd, 1000, &record, err);
        }
    }
    if (rc >= 0 && !record)
        error_set(err, -EIO, "the process that watched %s was killed", argv[0]);
    return record;
}

int64_t executor_slot_bytes(const struct slurm_settings *slurm)
{
    return slurm->slot_bytes ? slurm->slot_bytes : 4 * GIB;
}
