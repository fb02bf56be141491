/*
 * usage: replay CORES POOL_GIB < PROFILES
 * Plays a build through the daemon's own queue on a simulated clock: under a fixed number of jobs, then with no
 * history, then with the history of that run. A profile is a line of seconds and MiB; memory rises evenly to its
 * peak. Prints the seconds, the highest GiB and the requeues of each run.
 */
#include "admission/queue.h"
#include "base/units.h"

#include <math.h>
#include <stdio.h>

#define STEP_S 0.05
#define PEAK_AT 0.7

struct job {
    struct ticket ticket;
    struct job_record *record;
};

typedef VEC(struct job) job_list;

static double now_s;

static double read_clock(void)
{
    return now_s;
}

static int64_t plenty(void)
{
    return INT64_MAX / 2;
}

static void ignore(struct ticket *ticket)
{
    (void)ticket;
}

/* Returns whether the job has ended. */
static bool advance(struct queue *queue, struct job *job)
{
    struct ticket *ticket = &job->ticket;

    if (ticket->state == TICKET_EVICTED)
        queue_return(queue, ticket);
    if (ticket->state != TICKET_RUNNING)
        return false;
    double progress = (now_s - ticket->since_s) / job->record->wall_s;
    if (progress < 1) {
        queue_observe(queue, ticket, (int64_t)((double)job->record->peak_bytes * fmin(1, progress / PEAK_AT)));
        return false;
    }
    forecast_learn(&queue->forecast, job->record);
    queue_leave(queue, ticket);
    return true;
}

static void play(struct queue *queue, job_list *jobs)
{
    double began_s = now_s, highest_bytes = 0;
    uint64_t evictions = queue->evictions;

    VEC_EACH (job, jobs) {
        job->ticket = (struct ticket){
            .kin = forecast_kin(job->record), .repeatable = true, .on_grant = ignore, .on_evict = ignore};
        queue_enter(queue, &job->ticket);
    }
    for (size_t ended = 0; ended < jobs->count; now_s += STEP_S) {
        VEC_EACH (job, jobs)
            ended += advance(queue, job);
        highest_bytes = fmax(highest_bytes, (double)queue_live_bytes(queue));
    }
    printf("%.1f %.1f %llu\n", now_s - began_s, highest_bytes / GIB,
           (unsigned long long)(queue->evictions - evictions));
}

int main(int argc, char **argv)
{
    job_list jobs = {0};
    double largest_bytes = 1;
    char line[128], *rest;

    if (argc != 3)
        return 2;
    while (fgets(line, sizeof(line), stdin)) {
        double seconds = strtod(line, &rest), bytes = strtod(rest, NULL) * MIB;
        struct job_record *record = job_record_new();

        record->file = xformat("src/%zu.cu", jobs.count);
        record->flags = xstrdup("");
        record->output = xstrdup("a.o");
        record->outcome = JOB_OK;
        record->wall_s = seconds;
        record->peak_bytes = (int64_t)bytes;
        VEC_PUSH(&jobs, (struct job){.record = record});
        largest_bytes = fmax(largest_bytes, bytes);
    }
    struct queue queue = {.slots = strtol(argv[1], NULL, 10),
                          .pool_bytes = strtol(argv[2], NULL, 10) * GIB,
                          .now_s = read_clock,
                          .free_bytes = plenty};
    struct queue fixed = queue;
    fixed.slots = (int64_t)fmin((double)queue.slots, (double)queue.pool_bytes / largest_bytes);
    queue_init(&fixed);
    play(&fixed, &jobs);
    queue_init(&queue);
    play(&queue, &jobs);
    play(&queue, &jobs);
    forecast_fini(&fixed.forecast);
    forecast_fini(&queue.forecast);
    VEC_EACH (job, &jobs)
        job_record_free(job->record);
    free(jobs.at);
    return 0;
}
