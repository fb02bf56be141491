#include "keeper/away.h"

#include "base/files.h"
#include "base/terminal.h"
#include "executor/executor.h"
#include "keeper/temp.h"

#include <unistd.h>

static void take_output(const struct keeper *keeper, const json_t *captured, int fd, struct text *kept)
{
    AUTO_FREE char *output = json_bytes(captured);

    text_puts(kept, output ? output : "");
    if (keeper->order.kind == ORDER_LAUNCH)
        files_write_all(fd, kept->data, kept->length);
}

/* `report` is that of the keeper on the node. */
static void take_report(struct keeper *keeper, struct job_record *report)
{
    take_output(keeper, report->stdout_text, STDOUT_FILENO, &keeper->stdout_text);
    take_output(keeper, report->stderr_text, STDERR_FILENO, &keeper->stderr_text);
    job_record_drop_output(report);
    job_record_take_result(keeper->record, report);
}

bool away_run(struct keeper *keeper, const struct slurm_settings *slurm, char *const *argv)
{
    json_auto_t *home = home_json(&keeper->home);
    struct order order = {
        .kind = ORDER_SUBMIT, .limits = keeper->watch.limits, .home = home, .retries = keeper->order.retries};
    struct error err;

    if (!order.limits.memory_bytes)
        order.limits.memory_bytes = executor_slot_bytes(slurm);
    struct executor *executor = executor_open(&(struct executor_plan){
        .slurm = slurm,
        .slots = 1,
        .cores_each = (int)keeper->record->cores,
        .slot_bytes = order.limits.memory_bytes,
        .time_s = order.limits.wall_s * (double)(1 + json_array_size(order.retries)),
        .is_one_job = true,
        .shared_folder = keeper->home.state,
    });
    AUTO_JOB_RECORD struct job_record *report =
        executor_run(executor, &order, argv, keeper->command.cwd, keeper->watch.lifeline, &err);
    executor->close(executor);
    if (!report && err.code != -ECANCELED) {
        terminal_complain("warning: %s; compiling on this machine instead", err.message);
        return false;
    }
    keeper->record->outcome = JOB_CANCELLED;
    if (report)
        take_report(keeper, report);
    /* When Slurm ends a job, the keeper on the node may have no time to clean up. */
    if (keeper->record->outcome != JOB_OK && keeper->record->outcome != JOB_ERROR)
        temp_remove_outputs(&keeper->command, 0);
    return true;
}
