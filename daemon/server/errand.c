#include "server/errand.h"

#include "base/path.h"
#include "protocol/rpc.h"
#include "server/methods.h"
#include "server/params.h"
#include "server/worker.h"
#include "store/runs.h"
#include "store/searches.h"

enum { MOST_BACKGROUND = 16 };

struct errand {
    struct server *server;
    const char *name;
    struct request *request; /* NULL in the background */
    json_t *params;
    json_t *question; /* what makes two searches of one job the same */
    json_t *result;
    struct worker *worker;
    bool cancelled;
    TAILQ_ENTRY(errand) link;
};

static void look_up(struct errand *errand);

static struct errand *errand_new(struct server *server, const char *name, const json_t *params)
{
    struct errand *errand = xcalloc(1, sizeof(*errand));
    json_auto_t *options = json_object();

    json_copy_keys(options, params, "metric match verify");
    AUTO_FREE char *question = json_dumps(options, JSON_COMPACT | JSON_SORT_KEYS);
    *errand = (struct errand){
        .server = server, .name = name, .params = json_copy((json_t *)params), .question = json_string(question)};
    return errand;
}

static void errand_free(struct errand *errand)
{
    json_decref(errand->params);
    json_decref(errand->question);
    json_decref(errand->result);
    free(errand);
}

static void finish(struct errand *errand, json_t *result, const struct error *err)
{
    struct server *server = errand->server;

    if (errand->request) {
        request_answer(errand->request, json_incref(result), err);
    } else {
        TAILQ_REMOVE(&server->background, errand, link);
        if (!TAILQ_EMPTY(&server->background))
            look_up(TAILQ_FIRST(&server->background));
    }
    errand_free(errand);
}

static void on_saved(void *data, json_t *saved, const struct error *err)
{
    struct errand *errand = data;

    (void)saved, (void)err; /* The answer stands even if it couldn't be kept. */
    finish(errand, errand->result, NULL);
}

static void on_worker_done(void *owner, json_t *answer)
{
    struct errand *errand = owner;
    struct archive *archive = &errand->server->archive;
    struct error err;

    errand->worker = NULL;
    errand->result = rpc_open_answer(answer, &err);
    if (!answer)
        error_set(&err, RPC_INTERNAL_ERROR, "`%s` ended without an answer; %s may say why", errand->name,
                  errand->server->home.log);
    /* Of a search's many runs the original's is kept, which also remembers its launch. */
    if (json_get_present(errand->result, "run"))
        archive_write(archive, runs_save, json_incref(json_object_get(errand->result, "run")), NULL, NULL);
    if (!errand->result || equals(errand->name, "tune") || (errand->cancelled && !errand->request))
        finish(errand, errand->result, &err);
    else if (equals(errand->name, "why"))
        archive_write(archive, searches_save,
                      json_pack("{s:O?,s:O,s:O}", "job_id", json_object_get(errand->result, "job_id"), "question",
                                errand->question, "answer", errand->result),
                      on_saved, errand);
    else
        archive_write(archive, runs_save, json_incref(errand->result), on_saved, errand);
}

static void on_progress(void *owner, json_t *message)
{
    struct errand *errand = owner;

    if (errand->request && json_get_bool(errand->params, "progress"))
        request_notify(errand->request, "progress", json_incref(json_object_get(message, "params")));
}

static void start(struct errand *errand, json_t *job)
{
    struct server *server = errand->server;
    AUTO_FREE char *program = path_beside_self("ptxwatchd");
    char *argv[] = {program, "--errand", (char *)errand->name, NULL};
    struct worker_plan plan = {argv, "/", NULL, errand, on_progress, on_worker_done};
    struct error err = {RPC_BUSY, "cancelled before it began"};

    errand->worker = errand->cancelled ? NULL : worker_start(server, &plan, &err);
    if (!errand->worker) {
        finish(errand, NULL, &err);
        return;
    }
    worker_send(errand->worker, json_pack("{s:O,s:O?,s:b,s:I}", "params", errand->params, "job", job, "background",
                                          !errand->request, "slots", (json_int_t)server->queue.slots));
}

static void cancel(struct errand *errand)
{
    errand->cancelled = true;
    if (errand->worker)
        worker_cancel(errand->worker);
}

/* Cancels the background searches of one job, or of all when `job` is NULL. */
static void cancel_background(struct server *server, const json_t *job)
{
    for (struct errand *errand = TAILQ_FIRST(&server->background); errand; errand = TAILQ_NEXT(errand, link))
        if (!job || json_equal(json_object_get(errand->params, "job"), json_object_get(job, "id")))
            cancel(errand);
}

static void on_looked_up(void *data, json_t *found, const struct error *err)
{
    struct errand *errand = data;
    json_t *answer = json_get_present(found, "answer"), *job = json_object_get(found, "job");
    bool reusable = equals(errand->name, "why") && !json_get_present(errand->params, "repro") &&
                    !json_get_present(errand->params, "verify");

    if (!found || (answer && reusable)) {
        finish(errand, answer, err);
        return;
    }
    /* Someone now waits, so the search starts again at full speed; the probes done so far are cached. */
    if (errand->request && equals(errand->name, "why"))
        cancel_background(errand->server, job);
    start(errand, job);
}

static void look_up(struct errand *errand)
{
    json_t *input =
        json_pack("{s:O?,s:O}", "job", json_object_get(errand->params, "job"), "question", errand->question);

    archive_read(&errand->server->archive, searches_recall, input, on_looked_up, errand);
}

static void on_cancel(struct request *request)
{
    cancel(request->data);
}

static void run_for_request(struct request *request, const char *name, const char *keys)
{
    bool has_command = json_object_get(request->params, "argv");
    struct error err;

    if (params_check_keys(request->params, keys, &err) < 0 ||
        (has_command && params_check_command(request->params, &err) < 0)) {
        request_answer(request, NULL, &err);
        return;
    }
    struct errand *errand = errand_new(request->server, name, request->params);
    errand->request = request;
    request->data = errand;
    request->on_cancel = on_cancel;
    if (has_command || json_object_get(request->params, "file"))
        start(errand, NULL);
    else
        look_up(errand);
}

void errand_why(struct request *request)
{
    run_for_request(request, "why", "job argv cwd env limits metric match budget_s repro verify progress");
}

void errand_tune(struct request *request)
{
    run_for_request(request, "tune", "job argv cwd env limits launch budget_s exhaustive progress");
}

void errand_run(struct request *request)
{
    run_for_request(request, "run", "job file launch dump time_s env progress");
}

void errand_consider_background(struct server *server, const json_t *record, int64_t job_id)
{
    size_t queued = 0;

    if (!outcome_is_limit(json_get_string(record, "outcome")) || !json_get_bool(record, "auto_why") ||
        !json_get_present(record, "snapshot") || server->stopping)
        return;
    for (const struct errand *errand = TAILQ_FIRST(&server->background); errand; errand = TAILQ_NEXT(errand, link))
        queued++;
    if (queued >= MOST_BACKGROUND)
        return;
    json_auto_t *params = json_pack("{s:I}", "job", (json_int_t)job_id);
    struct errand *errand = errand_new(server, "why", params);
    TAILQ_INSERT_TAIL(&server->background, errand, link);
    if (queued == 0)
        look_up(errand);
}

void errands_stop_background(struct server *server)
{
    cancel_background(server, NULL);
}
