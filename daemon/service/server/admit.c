/* Places for keepers that the daemon didn't start. A keeper holds its place until it reports or hangs up. */
#include "protocol/rpc.h"
#include "server/events.h"
#include "server/methods.h"
#include "server/roster.h"
#include "server/sweeper.h"
#include "store/jobs.h"

#include <unistd.h>

struct lease {
    struct entry entry;
    struct connection *connection;
    struct request *waiting;
};

static void on_grant(struct ticket *ticket)
{
    struct lease *lease = ticket->owner;

    request_answer(lease->waiting, roster_start(&lease->entry), NULL);
    lease->waiting = NULL;
}

static void on_evict(struct ticket *ticket)
{
    connection_notify(((struct lease *)ticket->owner)->connection, "evict", NULL);
}

static void cancel(struct entry *entry)
{
    struct lease *lease = (struct lease *)entry;

    connection_notify(lease->connection, "cancel", NULL);
    if (lease->waiting) {
        roster_leave(entry, NULL);
        request_answer(lease->waiting, json_object(), NULL);
        lease->waiting = NULL;
    }
}

static void end_lease(struct lease *lease, const struct job_record *ended)
{
    roster_leave(&lease->entry, ended);
    if (lease->waiting)
        request_answer(lease->waiting, json_object(), NULL);
    job_record_free(lease->entry.record);
    free(lease);
}

/* A keeper that merely gave up on us still holds its temp folder, so the sweep leaves it be. */
static void on_hangup(void *data)
{
    struct lease *lease = data;
    struct entry *entry = &lease->entry;
    bool is_lost = entry->ticket.purpose == FOR_USER && !entry->nested && !entry->server->stopping;

    if (is_lost) {
        entry->record->outcome = JOB_LOST;
        archive_write(&entry->server->archive, jobs_mark_lost, job_record_json(entry->record), NULL, NULL);
        events_job_ended(entry->server, entry->record);
    }
    /* A probe always ends by hanging up, but only a killed keeper leaves its folder. */
    const char *temp_folder = entry->record->temp_folder;
    if ((is_lost && !lease->waiting) || (temp_folder && !entry->server->stopping && access(temp_folder, F_OK) == 0))
        sweeper_start(entry->server, entry->record);
    end_lease(lease, NULL);
}

static struct lease *lease_of(struct request *request)
{
    struct lease *lease = request_lease(request);

    if (!lease)
        request_refuse(request, RPC_BAD_PARAMS, "the keeper methods are for ptxwatch's own use; call submit");
    return lease;
}

static void say_if_queued(struct lease *lease)
{
    if (!lease->waiting)
        return;
    json_t *news = roster_explain_wait(&lease->entry);
    const struct queue *queue = &lease->entry.server->queue;
    int64_t fitting = queue->pool_bytes / (lease->entry.ticket.need.bytes + 1);
    json_object_set_new(news, "grants", json_integer((json_int_t)queue->grants));
    /* For when we stop answering: how many like it may run then. */
    json_object_set_new(news, "at_once",
                        json_integer(fitting >= queue->slots ? queue->slots
                                     : fitting               ? fitting
                                                             : 1));
    connection_notify(lease->connection, "queued", news);
}

void admit_keeper(struct request *request)
{
    const json_t *params = request->params;
    const char *purpose = json_get_string(params, "purpose");
    struct limits limits = {0};
    struct error err;

    if (json_get_integer(params, "protocol") != RPC_KEEPER_PROTOCOL) {
        request_refuse(request, RPC_BAD_PARAMS,
                       "the daemon is of another release, " PTXWATCH_VERSION " (`ptxwatch stop` ends it)");
        return;
    }
    struct job_record *record = job_record_read(json_object_get(params, "job"));
    if (request_lease(request) || !record->key || !record->argv.count ||
        limits_read(&limits, json_object_get(params, "limits"), &err) < 0) {
        job_record_free(record);
        request_refuse(request, RPC_BAD_PARAMS, "keeper.admit is for ptxwatch's own use; call submit");
        return;
    }
    struct lease *lease = xcalloc(1, sizeof(*lease));
    *lease = (struct lease){
        .entry = {.ticket = {.purpose = equals(purpose, "probe")        ? FOR_PROBE
                                        : equals(purpose, "background") ? FOR_BACKGROUND
                                                                        : FOR_USER,
                             .on_grant = on_grant,
                             .on_evict = on_evict},
                  .server = request->server,
                  .record = record,
                  .keeper = (pid_t)json_get_integer(params, "pid"),
                  .cancel = cancel},
        .connection = request->connection,
        .waiting = request,
    };
    request_set_lease(request, lease, on_hangup);
    roster_enter(&lease->entry, limits.memory_bytes, lease->entry.keeper,
                 (pid_t)json_get_integer(params, "inside"));
    say_if_queued(lease);
}

void admit_usage(struct request *request)
{
    struct lease *lease = lease_of(request);

    if (!lease)
        return;
    roster_observe(&lease->entry, request->params);
    request_answer(request, json_true(), NULL);
}

void admit_waiting(struct request *request)
{
    struct lease *lease = lease_of(request);

    if (!lease)
        return;
    say_if_queued(lease);
    request_answer(request, json_true(), NULL);
}

void admit_again(struct request *request)
{
    struct lease *lease = lease_of(request);

    if (!lease)
        return;
    if (lease->waiting) {
        request_refuse(request, RPC_BAD_PARAMS, "the job is waiting already");
        return;
    }
    lease->waiting = request;
    roster_requeue(&lease->entry);
    say_if_queued(lease);
}

static void on_recorded(void *data, json_t *id, const struct error *err)
{
    struct request *request = data;
    AUTO_JOB_RECORD struct job_record *record = job_record_read(request->params);

    record->id = json_get_integer(id, "id");
    events_job_ended(request->server, record);
    request_answer(request, json_incref(id), err);
}

void admit_record(struct request *request)
{
    struct lease *lease = lease_of(request);

    if (!lease)
        return;
    AUTO_JOB_RECORD struct job_record *record = job_record_read(request->params);
    request_set_lease(request, NULL, NULL);
    end_lease(lease, record);
    archive_write(&request->server->archive, jobs_finish, json_incref(request->params), on_recorded, request);
}
