#include "server/errand_main.h"

#include "gpu/run.h"
#include "keeper/record.h"
#include "protocol/channel.h"
#include "protocol/rpc.h"
#include "protocol/settings.h"
#include "server/worker.h"
#include "store/jobs.h"
#include "store/runs.h"
#include "tune/tune.h"
#include "tune/verify.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

enum { PROBE_NICENESS = 5, BACKGROUND_NICENESS = 19 };

static struct channel daemon_channel = {.fd = WORKER_FD};
static struct home home;

static void send_progress(const char *text)
{
    struct error err;

    channel_send(&daemon_channel, rpc_notification("progress", json_pack("{s:s}", "text", text)), &err);
}

/* Takes the reference to `input`. The store isn't kept open, since this process forks. */
static json_t *read_history(store_task *task, json_t *input)
{
    struct error err;
    struct store *store = store_open_read_only(home.database, &err);
    json_t *result = store ? task(store, input, &err) : NULL;

    store_close(store);
    json_decref(input);
    return result;
}

static json_t *earlier_jobs(const char *source, int64_t before_id)
{
    return read_history(jobs_list_earlier, json_pack("{s:o,s:o}", "source", json_of_string(source), "before",
                                                     json_of_known(before_id ? before_id : -1)));
}

static json_t *producer_of(const char *output)
{
    return read_history(jobs_find_producer, json_pack("{s:o}", "output", json_of_string(output)));
}

static json_t *last_launch(const char *symbol)
{
    json_auto_t *run = read_history(runs_recall_launch, json_pack("{s:o}", "symbol", json_of_string(symbol)));

    return json_incref(json_object_get(run, "launch"));
}

/* The asker's environment, with the job's compile variables in place of its own, and still this daemon's home. */
static void adopt_environment(const json_t *params, const json_t *job)
{
    json_auto_t *own = rpc_environment();
    json_t *asked = json_get_present(params, "env"), *value;
    json_auto_t *variables = json_copy(json_is_object(asked) ? asked : own);
    const char *name;
    void *next;

    json_object_foreach_safe (variables, next, name, value)
        if (among(name, HOME_VARIABLES) || (job && among(name, RECORD_VARIABLES)))
            json_object_del(variables, name);
    json_object_update(variables, json_object_get(job, "env"));
    json_copy_keys(variables, own, HOME_VARIABLES);
    json_object_set_new(variables, "CCACHE_DISABLE", json_string("1"));
    clearenv();
    json_object_foreach (variables, name, value) {
        AUTO_FREE char *bytes = json_bytes(value);

        if (bytes)
            setenv(name, bytes, 1);
    }
}

static int read_seconds(const json_t *params, const char *key, double *seconds, struct error *err)
{
    if (!json_get_present(params, key))
        return 0;
    *seconds = json_get_number(params, key);
    return *seconds > 0 && *seconds <= 1e9
               ? 0
               : error_set(err, -EINVAL, "%s must be a number of seconds above zero", key);
}

static json_t *search(const json_t *task, json_t *(*answer)(const struct question *, struct error *),
                      struct error *err)
{
    struct question question = {
        .params = json_object_get(task, "params"),
        .job = json_get_present(task, "job"),
        .home = &home,
        .slots = (int)json_get_integer(task, "slots"),
        .background = json_get_bool(task, "background"),
        .cancel_fd = WORKER_FD,
        .progress = send_progress,
        .earlier_jobs = earlier_jobs,
        .producer_of = producer_of,
        .last_launch = last_launch,
    };
    struct settings settings;

    if (settings_load(&settings, home.config, err) < 0)
        return NULL;
    question.budget_s = settings.why_budget_s;
    if (read_seconds(question.params, "budget_s", &question.budget_s, err) < 0)
        return NULL;
    setpriority(PRIO_PROCESS, 0, question.background ? BACKGROUND_NICENESS : PROBE_NICENESS);
    return answer(&question, err);
}

/* The caller frees the path. */
static char *output_of_job(const json_t *job, struct error *err)
{
    long long id = json_get_integer(job, "id");
    AUTO_FREE char *output = json_get_bytes(job, "output");
    json_auto_t *producer = output ? producer_of(output) : NULL;

    if (!equals(json_get_string(job, "outcome"), "ok") || !output)
        error_set(err, -EINVAL, "job %lld left no device code to run; name a compile that succeeded, or a file",
                  id);
    else if (producer && json_get_integer(producer, "id") != id)
        error_set(err, -EINVAL, "job %lld has since overwritten %s; run that job, or compile this one again",
                  (long long)json_get_integer(producer, "id"), output);
    else
        return xstrdup(output);
    return NULL;
}

static json_t *run(const json_t *task, struct error *err)
{
    const json_t *params = json_object_get(task, "params"), *job = json_get_present(task, "job");
    AUTO_FREE char *file = job ? output_of_job(job, err) : json_get_bytes(params, "file");
    AUTO_FREE char *dump = json_get_bytes(params, "dump");
    struct run_plan plan = {file,       json_object_get(params, "launch"), dump, 0, home.gpu_lock, WORKER_FD,
                            last_launch};

    if (!job && (!starts_with(file, "/") || (dump && dump[0] != '/'))) {
        error_set(err, -EINVAL, "file and dump must be absolute paths");
        return NULL;
    }
    json_t *result = file && read_seconds(params, "time_s", &plan.time_s, err) == 0 ? run_kernel(&plan, err) : NULL;
    json_auto_t *producer = result && !job ? producer_of(file) : NULL;
    json_t *id = json_object_get(job ? job : producer, "id");
    json_object_set(result, "job_id", id ? id : json_null());
    return result;
}

int errand_main(const char *name)
{
    struct error err;
    json_auto_t *task = channel_receive(&daemon_channel, CHANNEL_FOREVER, &err);

    if (!task)
        return 1;
    fcntl(WORKER_FD, F_SETFD, FD_CLOEXEC);
    home_init(&home);
    bool runs = equals(name, "run");
    adopt_environment(json_object_get(task, "params"), runs ? NULL : json_get_present(task, "job"));
    json_t *result =
        runs ? run(task, &err) : search(task, equals(name, "tune") ? tune_answer : verify_answer, &err);
    channel_send(&daemon_channel, rpc_answer(NULL, result, &err), &err);
    channel_close(&daemon_channel);
    home_fini(&home);
    return 0;
}
