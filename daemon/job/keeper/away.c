#include "keeper/away.h"

#include "base/files.h"
#include "base/terminal.h"
#include "executor/executor.h"
#include "keeper/temp.h"

#include <unistd.h>

static void take_output(struct job *job, const json_t *record, const char *key, int fd, struct text *kept)
{
    AUTO_FREE char *output = json_get_bytes(record, key);

    text_puts(kept, output ? output : "");
    if (job->order.kind == ORDER_LAUNCH)
        files_write_all(fd, kept->data, kept->length);
}

bool away_run(struct job *job, const struct slurm_settings *slurm, char *const *argv)
{
    json_auto_t *home = home_json(&job->home);
    struct order order = {
        .kind = ORDER_SUBMIT, .limits = job->watch.limits, .home = home, .retries = job->order.retries};
    struct error err;

    if (!order.limits.memory_bytes)
        order.limits.memory_bytes = executor_slot_bytes(slurm);
    struct executor *executor = executor_open(&(struct executor_plan){
        .slurm = slurm,
        .slots = 1,
        .cores_each = (int)json_get_integer(job->record, "cores"),
        .slot_bytes = order.limits.memory_bytes,
        .time_s = order.limits.wall_s * (double)(1 + json_array_size(order.retries)),
        .is_one_job = true,
        .shared_folder = job->home.state,
    });
    json_auto_t *record = executor_run(executor, &order, argv, job->command.cwd, job->watch.lifeline, &err);
    executor->close(executor);
    if (!record && err.code != -ECANCELED) {
        terminal_complain("warning: %s; compiling on this machine instead", err.message);
        return false;
    }
    take_output(job, record, "stdout", STDOUT_FILENO, &job->stdout_text);
    take_output(job, record, "stderr", STDERR_FILENO, &job->stderr_text);
    json_set_string(job->record, "outcome", "cancelled");
    json_copy_keys(
        job->record, record,
        "outcome exit_code signal started_at wall_s cpu_s peak_bytes limits stages kernels memory_curve "
        "enforcement cached stopped_tool stopped_arch snapshot toolkit git_commit git_dirty diagnostics olimit "
        "attempts retry_flags node");
    /* When Slurm ends a job, the keeper on the node may have no time to clean up. */
    if (!among(json_get_string(job->record, "outcome"), "ok error"))
        temp_remove_outputs(&job->command, 0);
    return true;
}
