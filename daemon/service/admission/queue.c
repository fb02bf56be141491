#include "admission/queue.h"

#include "base/units.h"

#include <assert.h>
#include <math.h>

enum { MOST_CONSIDERED = 256 };

#define MACHINE_STALE_S 0.1
#define PROBE_BYTES (256 * MIB)
/* What a job that has outgrown its forecast is taken to need, while it runs and after its eviction. */
#define GROWING_MARGIN 1.25
#define EVICTED_MARGIN 1.5

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void move_to(struct ticket *ticket, enum ticket_state next)
{
    static const bool legal[TICKET_EXEMPT + 1][TICKET_EXEMPT + 1] = {
        [TICKET_OUTSIDE] = {[TICKET_WAITING] = true, [TICKET_EXEMPT] = true},
        [TICKET_WAITING] = {[TICKET_RUNNING] = true, [TICKET_EXEMPT] = true},
        [TICKET_RUNNING] = {[TICKET_EVICTED] = true, [TICKET_EXEMPT] = true, [TICKET_WAITING] = true},
        [TICKET_EVICTED] = {[TICKET_WAITING] = true},
        [TICKET_EXEMPT] = {[TICKET_WAITING] = true},
    };

    assert(next == TICKET_OUTSIDE || legal[ticket->state][next]);
    ticket->state = next;
}

void queue_init(struct queue *queue)
{
    queue->machine_asked_s = -INFINITY;
    TAILQ_INIT(&queue->lanes);
    TAILQ_INIT(&queue->running);
    TAILQ_INIT(&queue->exempt);
    for (int purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        TAILQ_INIT(&queue->probes[purpose]);
}

int64_t queue_live_bytes(const struct queue *queue)
{
    int64_t bytes = 0;

    EACH_TICKET (running, &queue->running)
        bytes += running->live_bytes;
    return bytes;
}

/* The pool, less what other programs have taken of it. */
static int64_t ceiling_bytes(struct queue *queue)
{
    if (queue->now_s() - queue->machine_asked_s >= MACHINE_STALE_S) {
        queue->machine_bytes = queue->free_bytes() + queue_live_bytes(queue);
        queue->machine_asked_s = queue->now_s();
    }
    return least(queue->pool_bytes, queue->machine_bytes);
}

/* A job that can't be run twice can't be evicted, so until it is known it reserves all that it may take. */
static void expect(const struct queue *queue, struct ticket *ticket)
{
    struct need *need = &ticket->need;

    *need = ticket->purpose == FOR_USER ? forecast_need(&queue->forecast, &ticket->kin)
                                        : (struct need){.bytes = PROBE_BYTES};
    if (need->bytes < ticket->least_bytes)
        need->bytes = ticket->least_bytes;
    if (ticket->limit_bytes && (need->bytes > ticket->limit_bytes || (!need->known && !ticket->repeatable)))
        need->bytes = ticket->limit_bytes;
    need->bytes = least(need->bytes, queue->pool_bytes);
}

static int64_t charge_of(const struct ticket *ticket)
{
    if (ticket->paused && ticket->repeatable) /* If it comes back and grows, it can be evicted. */
        return ticket->live_bytes;
    return ticket->live_bytes > ticket->need.bytes ? (int64_t)(GROWING_MARGIN * (double)ticket->live_bytes)
                                                   : ticket->need.bytes;
}

static int64_t width_of(const struct queue *queue, const struct ticket *ticket)
{
    return ticket->paused ? 0 : least(ticket->cores > 1 ? ticket->cores : 1, queue->slots);
}

/* Whether a user's job is running and not paused. Only such a job will end and make room, so it is worth waiting
 * for. */
static bool any_job_progresses(const struct queue *queue)
{
    EACH_TICKET (running, &queue->running)
        if (running->purpose == FOR_USER && !running->paused)
            return true;
    return false;
}

struct room {
    int64_t slots, bytes;
};

/* A user's job takes no account of probes: they run at low priority, and are the first to be evicted. */
static struct room room_for(struct queue *queue, enum purpose purpose)
{
    struct room room = {queue->slots, ceiling_bytes(queue)};

    EACH_TICKET (running, &queue->running) {
        if (purpose != FOR_USER || running->purpose == FOR_USER) {
            room.slots -= width_of(queue, running);
            room.bytes -= charge_of(running);
        }
    }
    return room;
}

static bool fits(const struct queue *queue, const struct ticket *ticket, struct room room)
{
    return width_of(queue, ticket) <= room.slots && ticket->need.bytes <= room.bytes;
}

static struct ticket_list *waiting_list(struct queue *queue, const struct ticket *ticket)
{
    return ticket->lane ? &ticket->lane->waiting : &queue->probes[ticket->purpose];
}

static void take_off_list(struct queue *queue, struct ticket *ticket)
{
    if (ticket->state == TICKET_WAITING) {
        TAILQ_REMOVE(waiting_list(queue, ticket), ticket, link);
        queue->waiting_count[ticket->purpose]--;
    } else if (ticket->state == TICKET_EXEMPT) {
        TAILQ_REMOVE(&queue->exempt, ticket, link);
    } else if (ticket->state != TICKET_OUTSIDE) {
        TAILQ_REMOVE(&queue->running, ticket, link);
        queue->running_count[ticket->purpose]--;
        if (ticket->lane)
            ticket->lane->running--;
    }
    ticket->live_bytes = 0;
    ticket->paused = false;
    ticket->since_s = queue->now_s();
}

static void grant(struct queue *queue, struct ticket *ticket)
{
    take_off_list(queue, ticket);
    move_to(ticket, TICKET_RUNNING);
    TAILQ_INSERT_TAIL(&queue->running, ticket, link);
    queue->running_count[ticket->purpose]++;
    if (ticket->lane) {
        ticket->lane->running++;
        ticket->lane->served = ++queue->grants;
    }
    ticket->on_grant(ticket);
}

static struct ticket *next_in_turn(const struct queue *queue)
{
    const struct lane *best = NULL;

    for (const struct lane *lane = TAILQ_FIRST(&queue->lanes); lane; lane = TAILQ_NEXT(lane, link))
        if (!TAILQ_EMPTY(&lane->waiting) && (!best || lane->running < best->running ||
                                             (lane->running == best->running && lane->served < best->served)))
            best = lane;
    return best ? TAILQ_FIRST(&best->waiting) : NULL;
}

static int by_end(const void *first, const void *second)
{
    const struct ticket *a = *(struct ticket *const *)first, *b = *(struct ticket *const *)second;
    double difference = a->since_s + a->need.seconds - b->since_s - b->need.seconds;

    return (difference > 0) - (difference < 0);
}

/*
 * `head` is the job whose turn it is, and which doesn't fit yet. Returns when it will, if the running jobs end as
 * expected, and leaves in `*room` what will be free once it has started.
 */
static double reserve_for(const struct queue *queue, const struct ticket *head, struct room *room)
{
    VEC(struct ticket *) ending = {0};
    double at_s = 0;

    EACH_TICKET (running, &queue->running)
        if (running->purpose == FOR_USER && !running->paused)
            VEC_PUSH(&ending, running);
    VEC_SORT(&ending, by_end);
    for (size_t i = 0; i < ending.count && !fits(queue, head, *room); i++) {
        room->slots += width_of(queue, ending.at[i]);
        room->bytes += charge_of(ending.at[i]);
        at_s = ending.at[i]->since_s + ending.at[i]->need.seconds;
    }
    room->slots -= width_of(queue, head);
    room->bytes -= head->need.bytes;
    free(ending.at);
    return at_s;
}

/* A job that fits now, and that ends before `head` could start or needs only what `head` will leave free. */
static struct ticket *next_that_may_pass(struct queue *queue, const struct ticket *head, struct room room)
{
    struct room left_over = room;
    double until_s = reserve_for(queue, head, &left_over) - queue->now_s();
    int considered = 0;

    for (const struct lane *lane = TAILQ_FIRST(&queue->lanes); lane; lane = TAILQ_NEXT(lane, link)) {
        EACH_TICKET (waiting, &lane->waiting) {
            if (++considered > MOST_CONSIDERED)
                return NULL;
            expect(queue, waiting);
            if (fits(queue, waiting, room) &&
                (fits(queue, waiting, left_over) || (waiting->need.known && waiting->need.seconds <= until_s)))
                return waiting;
        }
    }
    return NULL;
}

/* With nothing running, a job starts even if it doesn't fit, or its build would never end. */
static struct ticket *next_job(struct queue *queue)
{
    struct ticket *head = next_in_turn(queue);
    struct room room = head ? room_for(queue, FOR_USER) : (struct room){0};

    if (room.slots <= 0)
        return NULL;
    expect(queue, head);
    return fits(queue, head, room) || !any_job_progresses(queue) ? head : next_that_may_pass(queue, head, room);
}

/* Someone waits for a search in the foreground, so it always has one probe running if the memory is there. */
static struct ticket *next_probe(struct queue *queue)
{
    struct ticket *probe = TAILQ_FIRST(&queue->probes[FOR_PROBE]);

    if (probe && !queue->running_count[FOR_PROBE] &&
        (!any_job_progresses(queue) || queue_live_bytes(queue) + probe->need.bytes <= ceiling_bytes(queue)))
        return probe;
    probe = probe ? probe : TAILQ_FIRST(&queue->probes[FOR_BACKGROUND]);
    if (!probe || queue->waiting_count[FOR_USER])
        return NULL;
    return TAILQ_EMPTY(&queue->running) || fits(queue, probe, room_for(queue, probe->purpose)) ? probe : NULL;
}

/* Probes go first, then the youngest job, which loses least. One too small to help goes only when no other can. */
static struct ticket *next_victim(struct queue *queue)
{
    int64_t excess = -ceiling_bytes(queue);
    struct ticket *oldest = NULL, *victim = NULL;
    int victims_grade = -1;

    EACH_TICKET (running, &queue->running) {
        excess += running->state == TICKET_RUNNING ? running->live_bytes : 0;
        if (running->state == TICKET_RUNNING &&
            (!oldest || running->purpose < oldest->purpose ||
             (running->purpose == oldest->purpose && oldest->paused && !running->paused)))
            oldest = running;
    }
    EACH_TICKET (running, &queue->running) {
        int grade = 2 * (int)running->purpose + (running->live_bytes >= ceiling_bytes(queue) / 20);

        if (excess > 0 && running != oldest && running->state == TICKET_RUNNING && running->repeatable &&
            running->live_bytes > 0 && grade >= victims_grade) {
            victim = running;
            victims_grade = grade;
        }
    }
    return victim;
}

static void evict(struct queue *queue, struct ticket *ticket)
{
    move_to(ticket, TICKET_EVICTED);
    if (!ticket->need.known || ticket->live_bytes > ticket->need.bytes) {
        int64_t bytes = (int64_t)(EVICTED_MARGIN * (double)ticket->live_bytes);

        ticket->least_bytes = bytes > ticket->least_bytes ? bytes : ticket->least_bytes;
        forecast_warn_neighbours(&queue->forecast, &ticket->kin,
                                 bytes > ticket->need.bytes ? bytes : ticket->need.bytes);
    }
    queue->evictions++;
    ticket->on_evict(ticket);
}

void queue_review(struct queue *queue)
{
    if (queue->reviewing) /* A callback has left the queue from within the loops below, which go on. */
        return;
    queue->reviewing = true;
    for (struct ticket *victim; (victim = next_victim(queue));)
        evict(queue, victim);
    for (struct ticket *next; (next = next_job(queue)) || (next = next_probe(queue));)
        grant(queue, next);
    queue->reviewing = false;
}

static void join_lane(struct queue *queue, struct ticket *ticket)
{
    struct lane *lane = TAILQ_LAST(&queue->lanes, lane_list);

    while (lane && lane->build != ticket->build)
        lane = TAILQ_PREV(lane, lane_list, link);
    if (!lane) {
        lane = xcalloc(1, sizeof(*lane));
        lane->build = ticket->build;
        TAILQ_INIT(&lane->waiting);
        TAILQ_INSERT_TAIL(&queue->lanes, lane, link);
    }
    lane->members++;
    ticket->lane = lane;
}

void queue_return(struct queue *queue, struct ticket *ticket)
{
    take_off_list(queue, ticket);
    move_to(ticket, TICKET_WAITING);
    if (ticket->purpose == FOR_USER && !ticket->lane)
        join_lane(queue, ticket);
    expect(queue, ticket);
    struct ticket_list *list = waiting_list(queue, ticket);
    struct ticket *before = TAILQ_LAST(list, ticket_list);
    while (before && before->rank_s > ticket->rank_s)
        before = TAILQ_PREV(before, ticket_list, link);
    if (before)
        TAILQ_INSERT_AFTER(list, before, ticket, link);
    else
        TAILQ_INSERT_HEAD(list, ticket, link);
    queue->waiting_count[ticket->purpose]++;
    queue_review(queue);
}

/*
 * A job that is expected to take N seconds is ranked as if it had arrived N seconds earlier. So long jobs go first,
 * and yet a short one can be passed only for a limited time.
 */
void queue_enter(struct queue *queue, struct ticket *ticket)
{
    expect(queue, ticket);
    ticket->rank_s = queue->now_s() - (ticket->need.seconds >= 1 ? ticket->need.seconds : 0);
    queue_return(queue, ticket);
}

void queue_exempt(struct queue *queue, struct ticket *ticket)
{
    take_off_list(queue, ticket);
    move_to(ticket, TICKET_EXEMPT);
    TAILQ_INSERT_TAIL(&queue->exempt, ticket, link);
    queue_review(queue);
}

void queue_observe(struct queue *queue, struct ticket *ticket, int64_t bytes)
{
    if (ticket->state != TICKET_RUNNING)
        return;
    ticket->live_bytes = bytes;
    queue_review(queue);
}

void queue_set_paused(struct queue *queue, struct ticket *ticket, bool paused)
{
    if (ticket->state != TICKET_RUNNING || ticket->paused == paused)
        return;
    ticket->paused = paused;
    queue_review(queue);
}

void queue_leave(struct queue *queue, struct ticket *ticket)
{
    take_off_list(queue, ticket);
    move_to(ticket, TICKET_OUTSIDE);
    if (ticket->lane && --ticket->lane->members == 0) {
        TAILQ_REMOVE(&queue->lanes, ticket->lane, link);
        free(ticket->lane);
    }
    ticket->lane = NULL;
    queue_review(queue);
}

enum obstacle queue_obstacle(struct queue *queue, struct ticket *ticket, int64_t *free_bytes)
{
    struct room room = room_for(queue, ticket->purpose);
    int64_t taken_by_others = queue->pool_bytes - ceiling_bytes(queue);

    expect(queue, ticket);
    *free_bytes = room.bytes > 0 ? room.bytes : 0;
    if (width_of(queue, ticket) > room.slots)
        return WAITS_FOR_SLOT;
    if (ticket->need.bytes > room.bytes)
        return ticket->need.bytes > room.bytes + taken_by_others ? WAITS_FOR_POOL : WAITS_FOR_MACHINE;
    return WAITS_FOR_TURN;
}
