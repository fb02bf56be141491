#include "admission/queue.h"
#include "base/units.h"
#include "check.h"

static double now_s;
static int64_t machine_free_bytes;
static struct queue queue;

static double read_clock(void)
{
    return now_s;
}

static int64_t read_free_bytes(void)
{
    return machine_free_bytes - queue_live_bytes(&queue);
}

static void ignore(struct ticket *ticket)
{
    (void)ticket;
}

static void begin(int64_t slots, int64_t pool_gib, int64_t free_gib)
{
    forecast_fini(&queue.forecast);
    queue = (struct queue){
        .slots = slots, .pool_bytes = pool_gib * GIB, .now_s = read_clock, .free_bytes = read_free_bytes};
    machine_free_bytes = free_gib * GIB;
    queue_init(&queue);
}

/* With no `seconds`, the history doesn't know the job. */
static void enter(struct ticket *ticket, const char *file, double gib, double seconds)
{
    struct job_record record = {.file = (char *)file,
                                .flags = "",
                                .output = "a.o",
                                .outcome = JOB_OK,
                                .peak_bytes = (int64_t)(gib * GIB),
                                .wall_s = seconds};

    if (seconds > 0)
        forecast_learn(&queue.forecast, &record);
    *ticket =
        (struct ticket){.kin = forecast_kin(&record), .repeatable = true, .on_grant = ignore, .on_evict = ignore};
    queue_enter(&queue, ticket);
}

static void leave_all(struct ticket *tickets, size_t count)
{
    for (size_t i = 0; i < count; i++)
        queue_leave(&queue, &tickets[i]);
}

TEST(a_long_job_starts_early_but_a_short_one_is_not_passed_for_ever)
{
    struct ticket jobs[4];

    begin(1, 8, 64);
    enter(&jobs[0], "running.cu", 1, 5);
    enter(&jobs[1], "short.cu", 1, 2);
    now_s += 10;
    enter(&jobs[2], "long.cu", 1, 60);
    now_s += 100;
    enter(&jobs[3], "late.cu", 1, 60);
    queue_leave(&queue, &jobs[0]);
    assert_int_equal(jobs[2].state, TICKET_RUNNING);
    queue_leave(&queue, &jobs[2]);
    assert_int_equal(jobs[1].state, TICKET_RUNNING);
    leave_all(jobs, COUNT(jobs));
}

TEST(a_large_job_is_passed_only_by_those_that_end_in_time)
{
    struct ticket jobs[4];

    begin(8, 8, 64);
    enter(&jobs[0], "running.cu", 3, 30);
    enter(&jobs[1], "large.cu", 7, 100);
    enter(&jobs[2], "slow.cu", 2, 90);
    enter(&jobs[3], "quick.cu", 2, 10);
    assert_true(jobs[1].state == TICKET_WAITING && jobs[2].state == TICKET_WAITING &&
                jobs[3].state == TICKET_RUNNING);
    leave_all(jobs, COUNT(jobs));
}

TEST(memory_that_others_take_is_respected)
{
    struct ticket jobs[3];
    int64_t free_bytes;

    begin(8, 16, 7);
    enter(&jobs[0], "a.cu", 3, 30);
    enter(&jobs[1], "b.cu", 3, 30);
    enter(&jobs[2], "c.cu", 3, 30);
    assert_int_equal(queue_obstacle(&queue, &jobs[2], &free_bytes), WAITS_FOR_MACHINE);
    queue_observe(&queue, &jobs[0], 3 * GIB);
    machine_free_bytes = 4 * GIB;
    now_s++;
    queue_observe(&queue, &jobs[1], 2 * GIB);
    assert_true(jobs[0].state == TICKET_RUNNING && jobs[1].state == TICKET_EVICTED);
    leave_all(jobs, COUNT(jobs));
}

TEST(any_build_of_unknown_jobs_ends_within_the_pool)
{
    for (int round = 0; round < 200; round++) {
        struct ticket jobs[24];
        int64_t peaks[COUNT(jobs)];
        size_t ended = 0;

        begin(1 + (int64_t)below(12), 8, 64);
        for (size_t i = 0; i < COUNT(jobs); i++) {
            AUTO_FREE char *file = xformat("%zu/%zu.cu", below(3), i);

            peaks[i] = (int64_t)(1 + below(below(4) ? 1000 : 8000)) * MIB;
            enter(&jobs[i], file, 0, 0);
        }
        for (int step = 0; ended < COUNT(jobs); step++) {
            struct ticket *job = &jobs[below(COUNT(jobs))];

            assert_true(step < 1000000);
            now_s += 0.01;
            if (job->state == TICKET_RUNNING && job->live_bytes < peaks[job - jobs]) {
                queue_observe(&queue, job, job->live_bytes + 100 * MIB);
            } else if (job->state == TICKET_RUNNING) {
                queue_leave(&queue, job);
                ended++;
            }
            for (job = jobs; job < jobs + COUNT(jobs); job++)
                if (job->state == TICKET_EVICTED)
                    queue_return(&queue, job);
            assert_true(queue_live_bytes(&queue) <= queue.pool_bytes &&
                        queue.running_count[FOR_USER] <= queue.slots);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_job_starts_early_but_a_short_one_is_not_passed_for_ever),
        cmocka_unit_test(a_large_job_is_passed_only_by_those_that_end_in_time),
        cmocka_unit_test(memory_that_others_take_is_respected),
        cmocka_unit_test(any_build_of_unknown_jobs_ends_within_the_pool),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
