#include "server/queue.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/units.h"

#include <assert.h>
#include <string.h>

enum { MOST_DESCRIBED = 100, MOST_ANCESTORS = 64 };

void queue_init(struct queue *queue, int64_t slots, int64_t pool_bytes)
{
    *queue = (struct queue){.slots = slots, .pool_bytes = pool_bytes};
    TAILQ_INIT(&queue->running);
    for (int purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        TAILQ_INIT(&queue->waiting[purpose]);
}

/* A build never waits for a probe's slot: probes run at low priority and soon end. */
static bool has_room(const struct queue *queue, const struct ticket *ticket)
{
    int64_t builds = queue->running_count[FOR_BUILD];
    int64_t probes = queue->running_count[FOR_PROBE] + queue->running_count[FOR_BACKGROUND];

    if (queue->pool_bytes && queue->reserved_bytes + ticket->memory_bytes > queue->pool_bytes)
        return false;
    if (ticket->purpose == FOR_BUILD)
        return builds < queue->slots;
    if (ticket->purpose == FOR_PROBE && queue->running_count[FOR_PROBE] == 0 && !queue->pool_bytes)
        return true; /* Someone is waiting for this search, so it always moves. */
    return queue->waiting_count[FOR_BUILD] == 0 && builds + probes < queue->slots;
}

static void grant(struct queue *queue, struct ticket *ticket)
{
    assert(ticket->state == TICKET_WAITING);
    TAILQ_REMOVE(&queue->waiting[ticket->purpose], ticket, link);
    queue->waiting_count[ticket->purpose]--;
    TAILQ_INSERT_TAIL(&queue->running, ticket, link);
    if (!ticket->nested) {
        queue->running_count[ticket->purpose]++;
        queue->reserved_bytes += ticket->memory_bytes;
    }
    ticket->state = TICKET_RUNNING;
    ticket->since_s = clock_steady_s();
    ticket->on_grant(ticket);
}

static void grant_what_fits(struct queue *queue)
{
    struct ticket *next;

    if (queue->granting) /* An on_grant that fails leaves the queue from within this loop. */
        return;
    queue->granting = true;
    for (int purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        while ((next = TAILQ_FIRST(&queue->waiting[purpose])) && has_room(queue, next))
            grant(queue, next);
    queue->granting = false;
}

static pid_t parent_of(pid_t pid)
{
    AUTO_FREE char *path = xformat("/proc/%d/stat", pid);
    AUTO_TEXT struct text status = {0};
    struct error err;

    files_read(path, MIB, &status, &err);
    const char *name_end = strrchr(text_string(&status), ')');
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

/* A job that waited for a slot while its own ancestor held one could wait for ever. */
static bool inside_running_job(const struct queue *queue, pid_t pid)
{
    for (int depth = 0; depth < MOST_ANCESTORS && (pid = parent_of(pid)) > 1; depth++)
        for (const struct ticket *ticket = TAILQ_FIRST(&queue->running); ticket; ticket = TAILQ_NEXT(ticket, link))
            if (ticket->pid == pid)
                return true;
    return false;
}

void queue_enter(struct queue *queue, struct ticket *ticket, pid_t asker)
{
    assert(ticket->state == TICKET_OUTSIDE);
    if (queue->pool_bytes && (!ticket->memory_bytes || ticket->memory_bytes > queue->pool_bytes))
        ticket->memory_bytes = queue->pool_bytes;
    bool would_wait = queue->waiting_count[ticket->purpose] || !has_room(queue, ticket);
    ticket->nested = would_wait && inside_running_job(queue, asker);
    ticket->state = TICKET_WAITING;
    ticket->since_s = clock_steady_s();
    TAILQ_INSERT_TAIL(&queue->waiting[ticket->purpose], ticket, link);
    queue->waiting_count[ticket->purpose]++;
    if (ticket->nested)
        grant(queue, ticket);
    else
        grant_what_fits(queue);
}

void queue_leave(struct queue *queue, struct ticket *ticket)
{
    if (ticket->state == TICKET_WAITING) {
        TAILQ_REMOVE(&queue->waiting[ticket->purpose], ticket, link);
        queue->waiting_count[ticket->purpose]--;
    } else if (ticket->state == TICKET_RUNNING) {
        TAILQ_REMOVE(&queue->running, ticket, link);
        queue->running_count[ticket->purpose] -= !ticket->nested;
        queue->reserved_bytes -= ticket->nested ? 0 : ticket->memory_bytes;
    }
    ticket->state = TICKET_OUTSIDE;
    grant_what_fits(queue);
}

static void describe(const struct ticket_list *list, const char *state, json_t *jobs)
{
    for (const struct ticket *ticket = TAILQ_FIRST(list); ticket && json_array_size(jobs) < MOST_DESCRIBED;
         ticket = TAILQ_NEXT(ticket, link)) {
        if (ticket->purpose != FOR_BUILD)
            continue;
        json_t *job =
            json_pack("{s:s,s:o}", "state", state, "for_s", json_of_seconds(clock_steady_s() - ticket->since_s));
        json_copy_keys(job, ticket->job, "source argv cwd");
        json_array_append_new(jobs, job);
    }
}

json_t *queue_describe(const struct queue *queue)
{
    json_t *jobs = json_array();

    describe(&queue->running, "running", jobs);
    describe(&queue->waiting[FOR_BUILD], "queued", jobs);
    return jobs;
}
