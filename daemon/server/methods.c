#include "server/methods.h"

#include "protocol/rpc.h"
#include "store/jobs.h"

#include <unistd.h>

enum { MOST_LISTED_JOBS = 1000000 };

static void history(struct request *request)
{
    const json_t *limit = json_get_present(request->params, "limit");

    if (limit && (json_integer_value(limit) < 1 || json_integer_value(limit) > MOST_LISTED_JOBS))
        request_refuse(request, RPC_BAD_PARAMS, "limit must be a whole number from 1 to %d", MOST_LISTED_JOBS);
    else
        archive_read(&request->server->archive, jobs_list, json_incref(request->params),
                     request_answer_from_archive, request);
}

static void show(struct request *request)
{
    archive_read(&request->server->archive, jobs_find, json_incref(request->params), request_answer_from_archive,
                 request);
}

static void status(struct request *request)
{
    const struct server *server = request->server;
    const struct queue *queue = &server->queue;

    request_answer(
        request,
        json_pack("{s:i,s:s,s:I,s:I,s:s,s:I,s:o,s:I,s:b,s:o,s:o,s:o}", "pid", (int)getpid(), "version",
                  PTXWATCH_VERSION, "running", (json_int_t)queue->running_count[FOR_BUILD], "queued",
                  (json_int_t)queue->waiting_count[FOR_BUILD], "enforcement", "sampling", "slots",
                  (json_int_t)queue->slots, "pool_bytes", json_of_known(queue->pool_bytes ? queue->pool_bytes : -1),
                  "probes", (json_int_t)queue->running_count[FOR_PROBE] + queue->running_count[FOR_BACKGROUND],
                  "searching", !TAILQ_EMPTY(&server->background), "socket", json_of_string(server->home.socket),
                  "database", json_of_string(server->home.database), "jobs", queue_describe(queue)),
        NULL);
}

static void cancel(struct request *request)
{
    int count = request_cancel_siblings(request, json_get_present(request->params, "id"));

    request_answer(request, json_pack("{s:i}", "cancelled", count), NULL);
}

static void stop(struct request *request)
{
    uv_async_send(&request->server->stop);
    request_answer(request, json_pack("{s:i}", "pid", (int)getpid()), NULL);
}

method *methods_find(const char *name)
{
    static const struct {
        const char *name;
        method *handle;
    } methods[] = {
        {"submit", submit_job},
        {"cancel", cancel},
        {"history", history},
        {"show", show},
        {"status", status},
        {"stop", stop},
        {"why", errand_why},
        {"tune", errand_tune},
        {"run", errand_run},
        {"keeper.admit", admit_keeper},
        {"keeper.record", admit_record},
    };

    for (size_t i = 0; i < COUNT(methods); i++)
        if (equals(methods[i].name, name))
            return methods[i].handle;
    return NULL;
}
