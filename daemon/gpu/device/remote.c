#include "device/remote.h"

#include "base/path.h"
#include "device/replay.h"
#include "protocol/rpc.h"

static json_t *run_here(const struct run_plan *plan, struct error *err)
{
    return (json_get_present(plan->launch, "captured") ? replay_run : run_kernel)(plan, err);
}

json_t *remote_run(struct executor *executor, const struct home *home, const struct run_plan *plan,
                   struct error *err)
{
    if (!executor)
        return run_here(plan, err);
    json_auto_t *json =
        json_pack("{s:o,s:O?,s:o,s:f,s:o}", "file", json_of_string(plan->file), "launch", plan->launch, "dump",
                  json_of_string(plan->dump), "time_s", plan->time_s, "home", home_json(home));
    AUTO_FREE char *program = path_beside_self("ptxwatchd");
    AUTO_FREE char *text = json_dumps(json, JSON_COMPACT);
    AUTO_JOB_RECORD struct job_record *record =
        executor_run(executor, &(struct order){.kind = ORDER_PROBE}, (char *[]){program, "--runner", text, NULL},
                     "/", plan->cancel_fd, err);
    if (!record) {
        err->code = err->code == -ECANCELED ? RPC_BUSY : RPC_NO_GPU;
        error_wrap(err, "no GPU node");
        return NULL;
    }
    const char *output = json_string_value(record->stdout_text), *errors = json_string_value(record->stderr_text);
    json_auto_t *answer = output ? json_loads(output, 0, NULL) : NULL;
    if (answer)
        return rpc_open_answer(answer, err);
    error_set(err, RPC_KERNEL_FAILED, "the run on the node ended with %s: %s", job_outcome_name(record->outcome),
              errors ? errors : "");
    return NULL;
}

int remote_serve(const json_t *plan, json_t *(*recall)(const char *symbol))
{
    AUTO_FREE char *file = json_get_bytes(plan, "file");
    AUTO_FREE char *dump = json_get_bytes(plan, "dump");
    /* Slurm has given us the GPU, so it needs no lock. */
    struct run_plan here = {
        file, json_get_present(plan, "launch"), dump, json_get_number(plan, "time_s"), NULL, -1, recall};
    struct error err;
    json_auto_t *answer = rpc_answer(NULL, run_here(&here, &err), &err);

    return json_dumpf(answer, stdout, JSON_COMPACT) < 0;
}
