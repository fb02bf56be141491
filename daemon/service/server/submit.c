/* A job from the socket: queued, then run by a keeper of the daemon's own, then recorded, then answered. */
#include "base/clock.h"
#include "base/key.h"
#include "keeper/record.h"
#include "keeper/temp.h"
#include "protocol/order.h"
#include "protocol/rpc.h"
#include "protocol/spool.h"
#include "server/events.h"
#include "server/methods.h"
#include "server/params.h"
#include "server/roster.h"
#include "server/sweeper.h"
#include "server/worker.h"
#include "store/jobs.h"
#include "store/lookup.h"

struct submission {
    struct entry entry;
    struct request *request;
    struct limits limits;
    json_t *retries;
    bool auto_why, cancelled;
    struct worker *keeper; /* while it runs */
    int attempts;
    double queued_s, queued_at_s;
};

static json_t *record_and_find(struct store *store, const json_t *record, struct error *err)
{
    json_auto_t *id = jobs_finish(store, record, err);
    json_auto_t *name = id ? json_pack("{s:O}", "job", json_object_get(id, "id")) : NULL;

    return name ? lookup_job(store, name, err) : NULL;
}

static void spool_without_output(const struct server *server, const json_t *record)
{
    json_auto_t *kept = json_copy((json_t *)record);
    struct error err;

    json_object_del(kept, "stdout");
    json_object_del(kept, "stderr");
    spool_put(server->home.spool, kept, &err);
}

static void on_recorded(void *data, json_t *stored, const struct error *err)
{
    struct submission *submission = data;
    json_t *record = submission->entry.job, *job = json_copy(stored ? stored : record);
    AUTO_FREE char *notice = order_limit_message(job);
    const char *out = json_get_string(record, "stdout"), *errors = json_get_string(record, "stderr");

    (void)err;
    if (!stored) {
        spool_without_output(submission->entry.server, record);
        json_object_set_new(job, "id", json_null());
    }
    events_job_ended(submission->entry.server, record, json_get_integer(stored, "id"));
    json_object_set_new(job, "stdout", json_string(out ? out : ""));
    json_object_set_new(job, "stderr",
                        notice ? json_sprintf("%sptxwatch: %s\n", errors ? errors : "", notice)
                               : json_string(errors ? errors : ""));
    request_answer(submission->request, job, NULL);
    json_decref(record);
    json_decref(submission->retries);
    free(submission);
}

/* Takes the reference to `ending`: the keeper's record, or what stands in for it. */
static void finish(struct submission *submission, json_t *ending)
{
    struct entry *entry = &submission->entry;
    json_t *record = json_copy(entry->job);

    json_object_update_new(record, ending);
    json_copy_keys(record, entry->job, "build");
    json_object_set_new(record, "attempts",
                        json_integer(json_get_integer(record, "attempts") + submission->attempts));
    json_object_set_new(record, "queued_s", json_of_seconds(submission->queued_s));
    json_decref(entry->job);
    entry->job = record;
    submission->request->on_cancel = NULL;
    roster_leave(entry, record);
    archive_write(&entry->server->archive, record_and_find, json_incref(record), on_recorded, submission);
}

static void on_keeper_done(void *owner, json_t *record)
{
    struct submission *submission = owner;

    submission->keeper = NULL;
    if (!record) {
        sweeper_start(submission->entry.server, submission->entry.job);
        finish(submission, json_pack("{s:s}", "outcome", "lost"));
    } else if (submission->entry.ticket.state == TICKET_EVICTED && !submission->cancelled &&
               equals(json_get_string(record, "outcome"), "cancelled")) {
        submission->attempts++;
        submission->queued_at_s = clock_steady_s();
        roster_requeue(&submission->entry);
    } else {
        finish(submission, json_incref(record));
    }
}

static void on_usage(void *owner, json_t *message)
{
    roster_observe(owner, json_object_get(message, "params"));
}

static void on_grant(struct ticket *ticket)
{
    struct submission *submission = ticket->owner;
    struct entry *entry = &submission->entry;
    const json_t *params = submission->request->params, *variables = json_get_present(params, "env");
    AUTO_FREE char *cwd = json_get_bytes(params, "cwd");
    AUTO_STRINGS struct strings argv = {0}, command = {0}, env = {0};
    json_auto_t *grant = roster_start(entry), *home = home_json(&entry->server->home), *no_options = json_object();
    struct order order = {
        .kind = ORDER_SUBMIT,
        .limits = submission->limits,
        .auto_why = submission->auto_why,
        .lifeline = WORKER_FD,
        .key = json_get_string(entry->job, "key"),
        .temp = json_object_get(entry->job, "temp_folder"),
        .home = home,
        .options = json_get_bool(entry->job, "away") ? no_options : NULL,
        .retries = submission->retries,
        .grant = grant,
    };
    char *empty[] = {NULL};
    struct error err;

    submission->queued_s += clock_steady_s() - submission->queued_at_s;
    json_to_strings(json_object_get(params, "argv"), &argv);
    order_command(&order, argv.at, &command);
    rpc_environment_strings(variables, &env);
    struct worker_plan plan = {command.at, cwd,      !variables ? NULL : env.count ? env.at : empty,
                               submission, on_usage, on_keeper_done,
                               NULL};
    submission->keeper = worker_start(entry->server, &plan, &err);
    if (submission->keeper)
        entry->keeper = worker_pid(submission->keeper);
    else
        finish(submission, json_pack("{s:s,s:i,s:o}", "outcome", "error", "exit_code", EXIT_OWN_FAILURE, "stderr",
                                     json_of_string(err.message)));
}

static void on_evict(struct ticket *ticket)
{
    worker_cancel(((struct submission *)ticket->owner)->keeper);
}

static void cancel(struct entry *entry)
{
    struct submission *submission = (struct submission *)entry;

    submission->cancelled = true;
    if (submission->keeper)
        worker_cancel(submission->keeper);
    else
        finish(submission, json_pack("{s:s}", "outcome", "cancelled"));
}

static void on_cancel(struct request *request)
{
    cancel(request->data);
}

/* `settings` borrows the server's strings and rules. */
static int read_params(const struct request *request, struct settings *settings, struct error *err)
{
    const json_t *params = request->params;

    *settings = request->server->settings;
    if (params_check(params, "argv cwd env limits build", err) < 0 || params_check_command(params, err) < 0 ||
        settings_read_variables(settings, json_object_get(params, "env"), err) < 0 ||
        limits_read(&settings->chosen, json_get_present(params, "limits"), err) < 0)
        return err->code;
    if (json_get_present(params, "build") && !json_string_length(json_object_get(params, "build")))
        return error_set(err, RPC_BAD_PARAMS, "build must be a name, which the jobs of one build share");
    if (request->server->draining)
        return error_set(err, RPC_BUSY, "the daemon is stopping; submit this job to the next one");
    if (request->server->queue.waiting_count[FOR_BUILD] >= QUEUE_MOST_WAITING)
        return error_set(err, RPC_BUSY, "%d jobs are waiting already; submit this one when some have ended",
                         QUEUE_MOST_WAITING);
    return 0;
}

/* Also appends the job's sources. */
static json_t *begin_record(const json_t *params, const struct settings *settings, struct strings *sources)
{
    AUTO_FREE char *cwd = json_get_bytes(params, "cwd");
    AUTO_STRINGS struct strings argv = {0};
    const json_t *variables = json_get_present(params, "env");
    json_t *build = json_get_present(params, "build");
    AUTO_FREE char *temp_root = json_get_bytes(variables, "TMPDIR");
    struct key key = key_new();
    AUTO_FREE char *temp_folder = temp_folder_for(key.text, temp_root);
    struct command command;

    json_to_strings(json_object_get(params, "argv"), &argv);
    command_parse(&command, argv.at, cwd);
    json_t *record = record_begin(key.text, &command, argv.at, variables);
    json_set_string(record, "temp_folder", temp_folder);
    json_object_set_new(
        record, "away",
        json_boolean(settings->slurm.compiles && command.sources.count && json_get_bool(record, "repeatable")));
    if (build)
        json_object_set_new(record, "build", json_pack("{s:O,s:O}", "key", build, "name", build));
    strings_add_all(sources, command.sources.at);
    command_fini(&command);
    return record;
}

void submit_job(struct request *request)
{
    const json_t *retries = NULL;
    struct settings settings;
    struct error err;

    if (read_params(request, &settings, &err) < 0) {
        request_answer(request, NULL, &err);
        return;
    }
    AUTO_STRINGS struct strings sources = {0};
    json_t *job = begin_record(request->params, &settings, &sources);
    struct submission *submission = xcalloc(1, sizeof(*submission));
    *submission = (struct submission){
        .entry = {.ticket = {.on_grant = on_grant, .on_evict = on_evict},
                  .server = request->server,
                  .job = job,
                  .cancel = cancel},
        .request = request,
        .limits = settings_limits_for(&settings, &sources, &retries),
        .auto_why = settings.auto_why,
        .queued_at_s = clock_steady_s(),
    };
    submission->retries = json_incref((json_t *)retries);
    request->data = submission;
    request->on_cancel = on_cancel;
    roster_enter(&submission->entry, submission->limits.memory_bytes, request->client_pid, 0);
}
