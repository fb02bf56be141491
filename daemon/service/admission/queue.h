/*
 * Who may run now, within the slots and the pool. It does no input or output of its own, so that a benchmark can
 * replay builds through it. The build with the fewest running jobs goes next, and within a build the longest job.
 * One that doesn't fit holds its place, and others pass it only when they won't delay it. Probes take what is left.
 */
#pragma once

#include "admission/forecast.h"

#include <sys/queue.h>

#define QUEUE_MOST_WAITING 10000

/* A user's job, a probe of a search that someone waits for, and a probe that nobody waits for. */
enum purpose { FOR_USER, FOR_PROBE, FOR_BACKGROUND, PURPOSE_COUNT };

/*
 * OUTSIDE -> WAITING -> RUNNING -> EVICTED -> WAITING again.
 *                          \-> EXEMPT, where it takes no slot and no memory, also from OUTSIDE or WAITING.
 * Any state may end in OUTSIDE.
 */
enum ticket_state { TICKET_OUTSIDE, TICKET_WAITING, TICKET_RUNNING, TICKET_EVICTED, TICKET_EXEMPT };

enum obstacle { WAITS_FOR_SLOT, WAITS_FOR_POOL, WAITS_FOR_MACHINE, WAITS_FOR_TURN };

TAILQ_HEAD(ticket_list, ticket);
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define EACH_TICKET(item, list) for (struct ticket *item = TAILQ_FIRST(list); item; item = TAILQ_NEXT(item, link))

/* Embedded in its owner, who fills the first group. The callbacks may leave the queue, but not enter it. */
struct ticket {
    enum purpose purpose;
    struct kin kin;
    uint64_t build;      /* jobs with the same one share its turn */
    int64_t limit_bytes; /* or 0 */
    int cores;
    bool repeatable;
    void (*on_grant)(struct ticket *ticket);
    void (*on_evict)(struct ticket *ticket); /* the owner kills the job, then calls queue_return or queue_leave */
    void *owner;

    enum ticket_state state;
    struct need need;
    int64_t live_bytes, least_bytes; /* the second is what an eviction taught */
    bool paused;                     /* it has started, but can't go on until someone else does */
    double rank_s, since_s;
    struct lane *lane;
    TAILQ_ENTRY(ticket) link;
};

/* The waiting jobs of one build. */
struct lane {
    uint64_t build, served;
    int running, members;
    struct ticket_list waiting;
    TAILQ_ENTRY(lane) link;
};

/* Fill the first group, then call queue_init. The two figures may change at any time, followed by queue_review. */
struct queue {
    int64_t slots, pool_bytes;
    double (*now_s)(void);
    int64_t (*free_bytes)(void); /* what the machine could still give */

    struct forecast forecast;
    TAILQ_HEAD(lane_list, lane) lanes;
    struct ticket_list probes[PURPOSE_COUNT]; /* waiting */
    struct ticket_list running, exempt;       /* oldest first */
    int64_t waiting_count[PURPOSE_COUNT], running_count[PURPOSE_COUNT];
    int64_t machine_bytes; /* what the jobs have and could get, when that was last asked */
    double machine_asked_s;
    uint64_t grants, evictions;
    bool reviewing;
};

void queue_init(struct queue *queue);
/* May call on_grant before it returns. */
void queue_enter(struct queue *queue, struct ticket *ticket);
/* For a job that runs elsewhere, within another or piped to it, or whose own jobs will be counted one by one. */
void queue_exempt(struct queue *queue, struct ticket *ticket);
/* A running job's memory; may evict any job. */
void queue_observe(struct queue *queue, struct ticket *ticket, int64_t bytes);
/* A paused job lends out its slots, and keeps its memory. It takes them back at once, even if that is too many. */
void queue_set_paused(struct queue *queue, struct ticket *ticket, bool paused);
/* Back to waiting, in the place that it had. */
void queue_return(struct queue *queue, struct ticket *ticket);
/* Leaving twice is harmless. */
void queue_leave(struct queue *queue, struct ticket *ticket);
void queue_review(struct queue *queue);

int64_t queue_live_bytes(const struct queue *queue);
/* Of a waiting job; also brings its need up to date. `*free_bytes` is what is left of the pool or the machine. */
enum obstacle queue_obstacle(struct queue *queue, struct ticket *ticket, int64_t *free_bytes);
