/* Slots for keepers that the daemon didn't start. A keeper holds its slot until it reports or hangs up. */
#include "protocol/rpc.h"
#include "server/errand.h"
#include "server/methods.h"
#include "store/jobs.h"

struct lease {
    struct server *server;
    struct ticket ticket;
    json_t *job;
    struct request *waiting;
};

static void on_grant(struct ticket *ticket)
{
    struct lease *lease = ticket->owner;

    /* A stopping daemon leaves them waiting, so that they queue again at the next one. */
    if (!lease->waiting || lease->server->stopping)
        return;
    request_answer(lease->waiting, json_pack("{s:I}", "memory_bytes", (json_int_t)ticket->memory_bytes), NULL);
    lease->waiting = NULL;
}

static void end_lease(struct lease *lease)
{
    if (lease->waiting)
        request_answer(lease->waiting, json_object(), NULL);
    queue_leave(&lease->server->queue, &lease->ticket);
    json_decref(lease->job);
    free(lease);
}

static void on_keeper_lost(void *data)
{
    struct lease *lease = data;

    if (lease->ticket.purpose == FOR_BUILD)
        archive_write(&lease->server->archive, jobs_mark_lost, json_incref(lease->job), NULL, NULL);
    end_lease(lease);
}

void admit_keeper(struct request *request)
{
    struct server *server = request->server;
    const char *purpose = json_get_string(request->params, "purpose");
    json_t *job = json_object_get(request->params, "job");
    struct limits limits = {0};
    struct error err;

    if (request_lease(request) || !json_get_string(job, "key") ||
        limits_read(&limits, json_object_get(request->params, "limits"), &err) < 0) {
        request_refuse(request, RPC_BAD_PARAMS, "keeper.admit is for ptxwatch's own use; call submit");
        return;
    }
    struct lease *lease = xcalloc(1, sizeof(*lease));
    *lease = (struct lease){.server = server, .job = json_incref(job), .waiting = request};
    lease->ticket = (struct ticket){
        .purpose = equals(purpose, "probe")        ? FOR_PROBE
                   : equals(purpose, "background") ? FOR_BACKGROUND
                                                   : FOR_BUILD,
        .memory_bytes = limits.memory_bytes,
        .pid = request->client_pid,
        .job = job,
        .on_grant = on_grant,
        .owner = lease,
    };
    request_set_lease(request, lease, on_keeper_lost);
    queue_enter(&server->queue, &lease->ticket, request->client_pid);
    if (lease->waiting)
        request_notify(lease->waiting, "queued", NULL);
    if (lease->ticket.purpose == FOR_BUILD)
        archive_write(&server->archive, jobs_begin, json_incref(lease->job), NULL, NULL);
}

static void on_recorded(void *data, json_t *id, const struct error *err)
{
    struct request *request = data;

    if (id)
        errand_consider_background(request->server, request->params, json_get_integer(id, "id"));
    request_answer(request, json_incref(id), err);
}

void admit_record(struct request *request)
{
    struct lease *lease = request_lease(request);

    if (!lease) {
        request_refuse(request, RPC_BAD_PARAMS, "keeper.record is for ptxwatch's own use; call submit");
        return;
    }
    request_set_lease(request, NULL, NULL);
    end_lease(lease);
    archive_write(&request->server->archive, jobs_finish, json_incref(request->params), on_recorded, request);
}
