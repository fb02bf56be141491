/* Who may run now. Builds go first come, first served; probes take what they leave. */
#pragma once

#include "base/json.h"

#include <sys/queue.h>
#include <sys/types.h>

#define QUEUE_MOST_WAITING 10000

enum purpose { FOR_BUILD, FOR_PROBE, FOR_BACKGROUND, PURPOSE_COUNT };

/* OUTSIDE -> WAITING -> RUNNING -> OUTSIDE, or straight back from WAITING. */
enum ticket_state { TICKET_OUTSIDE, TICKET_WAITING, TICKET_RUNNING };

/* Embedded in its owner, who fills the first group. */
struct ticket {
    enum purpose purpose;
    int64_t memory_bytes; /* its limit, or 0; the queue lowers it to the pool */
    pid_t pid;            /* of its keeper, once there is one */
    const json_t *job;    /* borrowed */
    void (*on_grant)(struct ticket *ticket);
    void *owner;

    enum ticket_state state;
    bool nested; /* inside a running job, whose slot it shares */
    double since_s;
    TAILQ_ENTRY(ticket) link;
};

struct queue {
    int64_t slots, pool_bytes; /* a pool of 0 is none */
    int64_t reserved_bytes;
    TAILQ_HEAD(ticket_list, ticket) waiting[PURPOSE_COUNT], running;
    int64_t waiting_count[PURPOSE_COUNT], running_count[PURPOSE_COUNT];
    bool granting;
};

void queue_init(struct queue *queue, int64_t slots, int64_t pool_bytes);
/* May call on_grant before it returns. `asker` is the process that waits for the ticket. */
void queue_enter(struct queue *queue, struct ticket *ticket, pid_t asker);
/* Leaving twice is harmless. */
void queue_leave(struct queue *queue, struct ticket *ticket);
/* The running builds, then the first of the waiting ones. */
json_t *queue_describe(const struct queue *queue);
