#include "executor/slurm.h"

#include "base/clock.h"
#include "executor/allocation.h"

#include <poll.h>

enum { MOST_FAILED_ALLOCATIONS = 3, RETRY_PAUSE_S = 2 };

struct slurm_slot {
    json_t *order; /* as the agent takes it; NULL while the slot is free */
    bool has_agent, sent, cancelled;
};

struct slurm {
    struct executor executor;
    struct executor_plan plan;
    struct allocation allocation;
    int failed_allocations; /* in a row, that ended before any job did */
    double not_before;
    struct slurm_slot slots[];
};

static void send_order(struct slurm *slurm, struct slurm_slot *slot)
{
    struct error err;

    if (slot->order && slot->has_agent && !slot->sent && !slot->cancelled)
        slot->sent = channel_send(&slurm->allocation.agents, json_incref(slot->order), &err) == 0;
}

static int start(struct executor *executor, int index, const struct order *order, char *const *argv,
                 const char *cwd, struct error *err)
{
    struct slurm *slurm = (struct slurm *)executor;
    struct order remote = *order;

    (void)err;
    remote.alone = true;
    slurm->slots[index].order = json_pack("{s:i,s:o,s:o,s:o}", "slot", index, "order", order_json(&remote), "argv",
                                          json_of_strings(argv), "cwd", json_of_string(cwd));
    send_order(slurm, &slurm->slots[index]);
    return 0;
}

static void cancel(struct executor *executor, int index)
{
    struct slurm *slurm = (struct slurm *)executor;
    struct error err;

    slurm->slots[index].cancelled = slurm->slots[index].order;
    if (slurm->slots[index].sent)
        channel_send(&slurm->allocation.agents, json_pack("{s:i,s:b}", "slot", index, "cancel", true), &err);
}

static int free_slot(struct slurm *slurm, int index)
{
    json_decref(slurm->slots[index].order);
    slurm->slots[index] = (struct slurm_slot){.has_agent = slurm->slots[index].has_agent};
    return index;
}

static int give_up(struct slurm *slurm, const struct error *err)
{
    allocation_release(&slurm->allocation);
    for (int i = 0; i < slurm->plan.slots; i++)
        slurm->slots[free_slot(slurm, i)].has_agent = false;
    return err->code;
}

static struct job_record *record_of_end(const struct slurm *slurm, enum allocation_end end, double wall_s,
                                        const char *message)
{
    struct limits limits = {.memory_bytes = slurm->plan.slot_bytes, .wall_s = end == END_TIME_LIMIT ? wall_s : 0};
    struct job_record *record = job_record_new();
    AUTO_FREE char *line = xformat("ptxwatch: %s\n", message);

    record->outcome = end == END_OUT_OF_MEMORY ? JOB_MEMORY_LIMIT
                      : end == END_TIME_LIMIT  ? JOB_TIME_LIMIT
                                               : JOB_CANCELLED;
    if (record->outcome != JOB_CANCELLED)
        record->exit_code = end == END_OUT_OF_MEMORY ? EXIT_MEMORY_LIMIT : EXIT_TIME_LIMIT;
    record->wall_s = wall_s;
    record->stderr_text = json_of_string(line);
    job_record_set_limits(record, &limits);
    return record;
}

/* An allocation's own limits are a lone job's. For anything else its end says nothing, and the orders run again. */
static int on_allocation_end(struct slurm *slurm, struct job_record **record, struct error *err)
{
    double began_at = slurm->allocation.began_at, wall_s = began_at > 0 ? clock_steady_s() - began_at : 0;
    enum allocation_end end = allocation_explain(&slurm->allocation, err);

    for (int i = 0; i < slurm->plan.slots; i++)
        slurm->slots[i].has_agent = slurm->slots[i].sent = false;
    if (slurm->plan.is_one_job && (end == END_OUT_OF_MEMORY || end == END_TIME_LIMIT || end == END_CANCELLED)) {
        *record = record_of_end(slurm, end, wall_s, err->message);
        return free_slot(slurm, 0);
    }
    if (end == END_REFUSED || end == END_CANCELLED || ++slurm->failed_allocations == MOST_FAILED_ALLOCATIONS)
        return give_up(slurm, err);
    slurm->not_before = clock_steady_s() + RETRY_PAUSE_S * slurm->failed_allocations;
    return EXECUTOR_NOTHING_YET;
}

static int read_agents(struct slurm *slurm, struct job_record **record, struct error *err)
{
    for (int index;;) {
        json_auto_t *message = allocation_receive(&slurm->allocation, &index, err);

        if (!message)
            return err->code == -EPIPE ? on_allocation_end(slurm, record, err) : EXECUTOR_NOTHING_YET;
        if (json_get_string(message, "refused")) {
            error_set(err, -EIO, "%s", json_get_string(message, "refused"));
            return give_up(slurm, err);
        }
        struct slurm_slot *slot = &slurm->slots[index];
        const json_t *report = json_get_present(message, "record");
        AUTO_JOB_RECORD struct job_record *reported = report ? job_record_read(report) : NULL;
        if (json_get_bool(message, "ready")) {
            slot->has_agent = true;
            send_order(slurm, slot);
        } else if (slot->cancelled || !reported || reported->outcome != JOB_CANCELLED) {
            slurm->failed_allocations = 0;
            *record = reported;
            reported = NULL;
            return free_slot(slurm, index);
        } else {
            slot->sent = false; /* Slurm's SIGTERM, most likely: then the allocation's end follows. */
            send_order(slurm, slot);
        }
    }
}

static int wait_for_one(struct executor *executor, int wake_fd, int timeout_ms, struct job_record **record,
                        struct error *err)
{
    struct slurm *slurm = (struct slurm *)executor;
    struct allocation *allocation = &slurm->allocation;
    bool has_work = false;

    for (int i = 0; i < slurm->plan.slots; i++) {
        if (slurm->slots[i].cancelled && !slurm->slots[i].sent)
            return free_slot(slurm, i);
        has_work |= slurm->slots[i].order != NULL;
    }
    if (!allocation->srun && has_work && clock_steady_s() >= slurm->not_before &&
        allocation_start(allocation, &slurm->plan, err) < 0)
        return give_up(slurm, err);
    int rc = allocation->srun ? read_agents(slurm, record, err) : EXECUTOR_NOTHING_YET;
    if (rc != EXECUTOR_NOTHING_YET)
        return rc;
    poll((struct pollfd[]){{allocation->srun ? allocation->agents.fd : -1, POLLIN, 0}, {wake_fd, POLLIN, 0}}, 2,
         timeout_ms);
    return allocation->srun ? read_agents(slurm, record, err) : EXECUTOR_NOTHING_YET;
}

static void close_slurm(struct executor *executor)
{
    give_up((struct slurm *)executor, &(struct error){0});
    free(executor);
}

struct executor *slurm_open(const struct executor_plan *plan)
{
    struct slurm *slurm = xcalloc(1, sizeof(*slurm) + (size_t)plan->slots * sizeof(slurm->slots[0]));

    slurm->executor = (struct executor){start, cancel, wait_for_one, close_slurm};
    slurm->plan = *plan;
    return &slurm->executor;
}
