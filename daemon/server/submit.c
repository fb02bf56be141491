/* A job from the socket: queued, then run by a keeper of the daemon's own, then recorded, then answered. */
#include "keeper/record.h"
#include "protocol/order.h"
#include "protocol/rpc.h"
#include "server/errand.h"
#include "server/methods.h"
#include "server/params.h"
#include "server/worker.h"
#include "store/jobs.h"

struct submission {
    struct request *request;
    struct settings settings;
    struct ticket ticket;
    struct worker *keeper; /* while it runs */
    json_t *record;
};

static json_t *record_and_find(struct store *store, const json_t *record, struct error *err)
{
    json_auto_t *id = jobs_finish(store, record, err);
    json_auto_t *name = id ? json_pack("{s:O}", "job", json_object_get(id, "id")) : NULL;

    return name ? jobs_find(store, name, err) : NULL;
}

static void on_recorded(void *data, json_t *stored, const struct error *err)
{
    struct submission *submission = data;
    json_t *job = json_copy(stored ? stored : submission->record);
    AUTO_FREE char *notice = order_limit_message(job);
    const char *out = json_get_string(submission->record, "stdout"),
               *errors = json_get_string(submission->record, "stderr");

    (void)err;
    if (stored)
        errand_consider_background(submission->request->server, submission->record, json_get_integer(stored, "id"));
    else
        json_object_set_new(job, "id", json_null());
    json_object_set_new(job, "stdout", json_string(out ? out : ""));
    json_object_set_new(job, "stderr",
                        notice ? json_sprintf("%sptxwatch: %s\n", errors ? errors : "", notice)
                               : json_string(errors ? errors : ""));
    request_answer(submission->request, job, NULL);
    json_decref(submission->record);
    free(submission);
}

/* `record` is the keeper's, or NULL when it gave none: then the job has this `outcome`. */
static void finish(struct submission *submission, json_t *record, const char *outcome)
{
    struct server *server = submission->request->server;
    json_t *whole = json_copy(record ? record : submission->record);

    submission->request->on_cancel = NULL;
    queue_leave(&server->queue, &submission->ticket);
    json_copy_keys(whole, submission->record, "key");
    if (!record)
        json_object_set_new(whole, "outcome", json_string(outcome));
    json_decref(submission->record);
    submission->record = whole;
    archive_write(&server->archive, record_and_find, json_incref(whole), on_recorded, submission);
}

static void on_keeper_done(void *owner, json_t *record)
{
    finish(owner, record, "lost");
}

static void on_grant(struct ticket *ticket)
{
    struct submission *submission = ticket->owner;
    struct request *request = submission->request;
    const json_t *variables = json_get_present(request->params, "env");
    AUTO_FREE char *cwd = json_get_bytes(request->params, "cwd");
    AUTO_STRINGS struct strings argv = {0}, command = {0}, env = {0};
    struct order order = {ORDER_SUBMIT, submission->settings.limits, submission->settings.auto_why, false,
                          WORKER_FD};
    char *empty[] = {NULL};
    struct error err;

    if (request->server->stopping) {
        finish(submission, NULL, "cancelled");
        return;
    }
    order.limits.memory_bytes = ticket->memory_bytes;
    json_to_strings(json_object_get(request->params, "argv"), &argv);
    order_command(&order, argv.at, &command);
    rpc_environment_strings(variables, &env);
    struct worker_plan plan = {command.at, cwd,  !variables ? NULL : env.count ? env.at : empty,
                               submission, NULL, on_keeper_done};
    submission->keeper = worker_start(request->server, &plan, &err);
    if (submission->keeper) {
        ticket->pid = worker_pid(submission->keeper);
        return;
    }
    json_auto_t *record = json_copy(submission->record);
    json_object_update_new(record, json_pack("{s:s,s:i,s:o}", "outcome", "error", "exit_code", EXIT_OWN_FAILURE,
                                             "stderr", json_of_string(err.message)));
    finish(submission, record, NULL);
}

static void on_cancel(struct request *request)
{
    struct submission *submission = request->data;

    if (submission->keeper)
        worker_cancel(submission->keeper);
    else
        finish(submission, NULL, "cancelled");
}

static int read_params(const struct request *request, struct settings *settings, struct error *err)
{
    const json_t *params = request->params;

    *settings = request->server->settings;
    if (params_check_keys(params, "argv cwd env limits", err) < 0 || params_check_command(params, err) < 0 ||
        settings_read_variables(settings, json_object_get(params, "env"), err) < 0 ||
        limits_read(&settings->limits, json_get_present(params, "limits"), err) < 0)
        return err->code;
    if (request->server->queue.waiting_count[FOR_BUILD] >= QUEUE_MOST_WAITING)
        return error_set(err, RPC_BUSY, "%d jobs are waiting already; submit this one when some have ended",
                         QUEUE_MOST_WAITING);
    return 0;
}

static json_t *begin_record(const json_t *params)
{
    AUTO_FREE char *cwd = json_get_bytes(params, "cwd");
    AUTO_STRINGS struct strings argv = {0};
    struct command command;

    json_to_strings(json_object_get(params, "argv"), &argv);
    command_parse(&command, argv.at, cwd);
    json_auto_t *variables =
        json_get_present(params, "env") ? json_incref(json_object_get(params, "env")) : rpc_environment();
    json_t *record = record_begin(&command, argv.at, variables);
    command_fini(&command);
    return record;
}

void submit_job(struct request *request)
{
    struct settings settings;
    struct error err;

    if (read_params(request, &settings, &err) < 0) {
        request_answer(request, NULL, &err);
        return;
    }
    struct submission *submission = xcalloc(1, sizeof(*submission));
    *submission =
        (struct submission){.request = request, .settings = settings, .record = begin_record(request->params)};
    submission->ticket = (struct ticket){
        .memory_bytes = settings.limits.memory_bytes,
        .job = submission->record,
        .on_grant = on_grant,
        .owner = submission,
    };
    request->data = submission;
    request->on_cancel = on_cancel;
    archive_write(&request->server->archive, jobs_begin, json_incref(submission->record), NULL, NULL);
    queue_enter(&request->server->queue, &submission->ticket, request->client_pid);
}
