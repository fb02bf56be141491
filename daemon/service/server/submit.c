/* A job from the socket: queued, then run by a keeper of the daemon's own, then recorded, then answered. */
#include "base/clock.h"
#include "base/key.h"
#include "keeper/record.h"
#include "keeper/temp.h"
#include "protocol/job_text.h"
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
    bool cancelled;
    struct worker *keeper; /* while it runs */
    int evictions;
    double queued_s, queued_at_s;
};

static json_t *record_and_find(struct store *store, const json_t *record, struct error *err)
{
    json_auto_t *id = jobs_finish(store, record, err);
    json_auto_t *name = id ? json_pack("{s:O}", "job", json_object_get(id, "id")) : NULL;

    return name ? lookup_job(store, name, err) : NULL;
}

/* The answer is the job as the history has it, with its output. */
static void on_recorded(void *data, json_t *stored, const struct error *err)
{
    struct submission *submission = data;
    struct server *server = submission->entry.server;
    AUTO_JOB_RECORD struct job_record *record = submission->entry.record;
    json_t *answer = stored ? json_copy(stored) : job_record_json(record);
    const char *out = json_string_value(record->stdout_text), *errors = json_string_value(record->stderr_text);
    AUTO_TEXT struct text notice = {0};

    (void)err;
    record->id = json_get_integer(stored, "id");
    AUTO_FREE char *stopped = job_text_limit_message(record);
    if (stopped)
        text_printf(&notice, "ptxwatch: %s\n", stopped);
    json_auto_t *escaped = json_of_string(text_string(&notice));
    json_object_set_new(answer, "stdout", json_string(out ? out : ""));
    json_object_set_new(answer, "stderr", json_sprintf("%s%s", errors ? errors : "", json_string_value(escaped)));
    job_record_drop_output(record);
    if (!stored)
        spool_put(server->home.spool, record, &(struct error){0});
    events_job_ended(server, record);
    request_answer(submission->request, answer, NULL);
    json_decref(submission->retries);
    free(submission);
}

/* The record has its outcome by now. */
static void finish(struct submission *submission)
{
    struct entry *entry = &submission->entry;
    struct job_record *record = entry->record;

    record->attempts = (record->attempts == JOB_UNKNOWN ? 0 : record->attempts) + submission->evictions;
    record->queued_s = submission->queued_s;
    submission->request->on_cancel = NULL;
    roster_leave(entry, record);
    archive_write(&entry->server->archive, record_and_find, job_record_json(record), on_recorded, submission);
}

static void on_keeper_done(void *owner, json_t *message)
{
    struct submission *submission = owner;
    struct entry *entry = &submission->entry;
    AUTO_JOB_RECORD struct job_record *report = job_record_read(message);

    submission->keeper = NULL;
    if (report->outcome == JOB_CANCELLED && entry->ticket.state == TICKET_EVICTED && !submission->cancelled) {
        submission->evictions++;
        submission->queued_at_s = clock_steady_s();
        roster_requeue(entry);
        return;
    }
    if (report->outcome == JOB_UNFINISHED) {
        sweeper_start(entry->server, entry->record);
        report->outcome = JOB_LOST;
    }
    job_record_take_result(entry->record, report);
    finish(submission);
}

static void on_usage(void *owner, json_t *message)
{
    roster_observe(owner, json_object_get(message, "params"));
}

static void on_grant(struct ticket *ticket)
{
    struct submission *submission = ticket->owner;
    struct entry *entry = &submission->entry;
    const json_t *variables = json_get_present(submission->request->params, "env");
    struct job_record *record = entry->record;
    AUTO_STRINGS struct strings command = {0}, env = {0};
    json_auto_t *grant = roster_start(entry), *home = home_json(&entry->server->home), *no_options = json_object();
    json_auto_t *temp = json_of_string(record->temp_folder);
    struct order order = {
        .kind = ORDER_SUBMIT,
        .limits = submission->limits,
        .auto_why = record->auto_why,
        .lifeline = WORKER_FD,
        .key = record->key,
        .temp = temp,
        .home = home,
        .options = record->runs_on_slurm ? no_options : NULL,
        .retries = submission->retries,
        .grant = grant,
    };
    char *empty[] = {NULL};
    struct error err;

    submission->queued_s += clock_steady_s() - submission->queued_at_s;
    order_command(&order, record->argv.at, &command);
    rpc_environment_strings(variables, &env);
    struct worker_plan plan = {.argv = command.at,
                               .cwd = record->cwd,
                               .env = !variables  ? NULL
                                      : env.count ? env.at
                                                  : empty,
                               .owner = submission,
                               .on_notification = on_usage,
                               .on_done = on_keeper_done};
    submission->keeper = worker_start(entry->server, &plan, &err);
    if (submission->keeper) {
        entry->keeper = worker_pid(submission->keeper);
        return;
    }
    record->outcome = JOB_ERROR;
    record->exit_code = EXIT_OWN_FAILURE;
    record->stderr_text = json_of_string(err.message);
    finish(submission);
}

static void on_evict(struct ticket *ticket)
{
    worker_cancel(((struct submission *)ticket->owner)->keeper);
}

static void cancel(struct entry *entry)
{
    struct submission *submission = (struct submission *)entry;

    submission->cancelled = true;
    if (submission->keeper) {
        worker_cancel(submission->keeper);
        return;
    }
    entry->record->outcome = JOB_CANCELLED;
    finish(submission);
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
    if (request->server->queue.waiting_count[FOR_USER] >= QUEUE_MOST_WAITING)
        return error_set(err, RPC_BUSY, "%d jobs are waiting already; submit this one when some have ended",
                         QUEUE_MOST_WAITING);
    return 0;
}

/* Also appends the job's sources. */
static struct job_record *begin_record(const json_t *params, const struct settings *settings,
                                       struct strings *sources)
{
    AUTO_FREE char *cwd = json_get_bytes(params, "cwd");
    AUTO_STRINGS struct strings argv = {0};
    const json_t *variables = json_get_present(params, "env");
    AUTO_FREE char *build = json_get_bytes(params, "build");
    AUTO_FREE char *temp_root = json_get_bytes(variables, "TMPDIR");
    struct key key = key_new();
    struct command command;

    json_to_strings(json_object_get(params, "argv"), &argv);
    command_parse(&command, argv.at, cwd);
    struct job_record *record = record_begin(key.text, &command, argv.at, variables);
    record->temp_folder =
        temp_folder_for(key.text, temp_is_private(&command, ORDER_SUBMIT) ? temp_root : TEMP_SHARED_ROOT);
    record->runs_on_slurm = settings->slurm.compiles && command.sources.count && record->is_repeatable;
    record->auto_why = settings->auto_why;
    if (build) {
        job_record_set(&record->build.key, build);
        job_record_set(&record->build.name, build);
    }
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
    struct job_record *record = begin_record(request->params, &settings, &sources);
    struct submission *submission = xcalloc(1, sizeof(*submission));
    *submission = (struct submission){
        .entry = {.ticket = {.on_grant = on_grant, .on_evict = on_evict},
                  .server = request->server,
                  .record = record,
                  .cancel = cancel},
        .request = request,
        .limits = settings_limits_for(&settings, &sources, &retries),
        .queued_at_s = clock_steady_s(),
    };
    submission->retries = json_incref((json_t *)retries);
    request->data = submission;
    request->on_cancel = on_cancel;
    roster_enter(&submission->entry, submission->limits.memory_bytes, request->client_pid, 0);
}
