/* The `status` method: the daemon, what runs, and why the rest waits. */
#include "protocol/rpc.h"
#include "server/errand.h"
#include "server/methods.h"
#include "server/roster.h"

#include <unistd.h>

enum { MOST_LISTED_WAITING = 100 };

static json_t *describe(struct queue *queue, struct ticket *ticket)
{
    const struct entry *entry = ticket->owner;
    bool waits = ticket->state == TICKET_WAITING;
    json_t *row = json_pack("{s:s,s:o}", "state", waits ? "queued" : "running", "for_s",
                            json_of_seconds(queue->now_s() - ticket->since_s));
    json_auto_t *job = job_record_json(entry->record);

    json_copy_keys(row, job, entry->record->source ? "key source cwd away" : "key argv output cwd");
    json_copy_keys(row, entry->sample, "stage arch paused");
    if (waits)
        json_object_update_new(row, roster_explain_wait(ticket->owner));
    json_object_update_new(row,
                           json_pack("{s:O?,s:o,s:o,s:o}", "memory_bytes", json_object_get(entry->sample, "bytes"),
                                     "expected_bytes", json_of_known(ticket->need.bytes ? ticket->need.bytes : -1),
                                     "limit_bytes", json_of_known(ticket->limit_bytes ? ticket->limit_bytes : -1),
                                     "build", json_of_string(entry->record->build.name)));
    return row;
}

static void list(struct queue *queue, struct ticket_list *tickets, size_t most, json_t *jobs)
{
    EACH_TICKET (ticket, tickets) {
        if (json_array_size(jobs) >= most)
            return;
        if (ticket->purpose == FOR_USER && !((struct entry *)ticket->owner)->nested)
            json_array_append_new(jobs, describe(queue, ticket));
    }
}

void status_report(struct request *request)
{
    struct server *server = request->server;
    struct queue *queue = &server->queue;
    json_t *jobs = json_array();

    list(queue, &queue->running, SIZE_MAX, jobs);
    list(queue, &queue->exempt, SIZE_MAX, jobs);
    size_t running = json_array_size(jobs);
    for (struct lane *lane = TAILQ_FIRST(&queue->lanes); lane; lane = TAILQ_NEXT(lane, link))
        list(queue, &lane->waiting, running + MOST_LISTED_WAITING, jobs);
    json_t *status = json_pack(
        "{s:i,s:s,s:I,s:I,s:s,s:o,s:I,s:I,s:I,s:I,s:I,s:b,s:o,s:o,s:o}", "pid", (int)getpid(), "version",
        PTXWATCH_VERSION, "running", (json_int_t)running, "queued", (json_int_t)queue->waiting_count[FOR_USER],
        "enforcement", server->cgroup ? "cgroup" : "sampling", "enforcement_reason",
        server->cgroup ? json_sprintf("%s is delegated to the daemon", server->cgroup)
                       : json_of_string(server->why_sampled.message),
        "slots", (json_int_t)queue->slots, "pool_bytes", (json_int_t)queue->pool_bytes, "used_bytes",
        (json_int_t)queue_live_bytes(queue), "requeued", (json_int_t)queue->evictions, "probes",
        (json_int_t)queue->running_count[FOR_PROBE] + queue->running_count[FOR_BACKGROUND], "searching",
        !TAILQ_EMPTY(&server->errands[IN_BACKGROUND]), "socket", json_of_string(server->home.socket), "database",
        json_of_string(server->home.database), "jobs", jobs);
    const char *changes[] = {server->socket_change, server->archive.last_change};
    json_t *mended = json_array();
    for (size_t i = 0; i < COUNT(changes); i++)
        if (changes[i])
            json_array_append_new(mended, json_string(changes[i]));
    json_object_set_new(status, "mended", mended);
    json_object_set_new(status, "questions", errands_describe(server));
    request_answer(request, status, NULL);
}
