#include "server/roster.h"

#include "base/machine.h"
#include "base/units.h"
#include "nvcc/traits.h"
#include "server/events.h"
#include "store/jobs.h"
#include "store/lookup.h"

#include <string.h>

static bool is_recorded(const struct entry *entry)
{
    return entry->ticket.purpose == FOR_USER && !entry->nested;
}

static void announce(const struct entry *entry, const char *type)
{
    if (is_recorded(entry))
        events_announce(entry->server, type, entry->record);
}

static struct entry *find_in(const struct ticket_list *list, const char *key, pid_t keeper)
{
    EACH_TICKET (ticket, list) {
        struct entry *entry = ticket->owner;

        if (key ? equals(entry->record->key, key) : entry->keeper == keeper)
            return entry;
    }
    return NULL;
}

static struct entry *find_started(const struct queue *queue, const char *key, pid_t keeper)
{
    struct entry *entry = find_in(&queue->running, key, keeper);

    return entry ? entry : find_in(&queue->exempt, key, keeper);
}

struct entry *roster_find(const struct server *server, const char *key)
{
    struct entry *entry = find_started(&server->queue, key, 0);

    for (const struct lane *lane = TAILQ_FIRST(&server->queue.lanes); lane && !entry; lane = TAILQ_NEXT(lane, link))
        entry = find_in(&lane->waiting, key, 0);
    return entry;
}

/* Jobs of no known build take turns by their client, or a launcher's by its folder. */
static uint64_t turn_of(const struct entry *entry, pid_t client)
{
    const char *cwd = entry->record->cwd, *build = entry->record->build.key;

    return build ? forecast_key(build, 0) : client != entry->keeper ? (uint64_t)client : forecast_key(cwd, 0);
}

static bool is_piped(const struct entry *entry)
{
    return entry->record->reads_pipe || entry->record->writes_pipe;
}

static bool feeds(const struct entry *writer, const struct entry *reader)
{
    return writer->record->writes_pipe && writer->record->writes_pipe == reader->record->reads_pipe;
}

static struct entry *find_partner(const struct ticket_list *list, const struct entry *entry)
{
    EACH_TICKET (ticket, list) {
        struct entry *other = ticket->owner;

        if (feeds(other, entry) || feeds(entry, other))
            return other;
    }
    return NULL;
}

static void start_exempt(struct entry *entry)
{
    queue_exempt(&entry->server->queue, &entry->ticket);
    entry->ticket.on_grant(&entry->ticket);
}

/* A job that waited for the other end of its pipe to finish would wait for ever. */
static void start_partners(const struct entry *entry)
{
    for (const struct lane *lane = is_piped(entry) ? TAILQ_FIRST(&entry->server->queue.lanes) : NULL; lane;
         lane = TAILQ_NEXT(lane, link))
        for (struct entry *partner; (partner = find_partner(&lane->waiting, entry));)
            start_exempt(partner);
}

void roster_enter(struct entry *entry, int64_t limit_bytes, pid_t client, pid_t outer_keeper)
{
    struct server *server = entry->server;
    struct ticket *ticket = &entry->ticket;
    struct entry *outer = outer_keeper ? find_started(&server->queue, NULL, outer_keeper) : NULL;

    ticket->owner = entry;
    ticket->kin = forecast_kin(entry->record);
    ticket->build = turn_of(entry, client);
    ticket->limit_bytes = limit_bytes;
    ticket->cores = (int)entry->record->cores;
    ticket->repeatable = entry->record->is_repeatable;
    entry->nested = outer && (outer->nested || outer->record->is_compile == JOB_FACT_TRUE);
    json_t *begun = is_recorded(entry) ? job_record_json(entry->record) : NULL;
    announce(entry, "queued");
    /* The outer job is a build: its jobs count one by one, and it must not keep them from a slot. */
    if (outer && !entry->nested && outer->ticket.state == TICKET_RUNNING)
        queue_exempt(&server->queue, &outer->ticket);
    if (entry->nested || entry->record->runs_on_slurm ||
        (is_piped(entry) &&
         (find_partner(&server->queue.running, entry) || find_partner(&server->queue.exempt, entry))))
        start_exempt(entry);
    else
        queue_enter(&server->queue, ticket);
    /* Only now, so that the store's thread doesn't take the core from a keeper that waits for its answer. */
    if (begun)
        archive_write(&server->archive, jobs_begin, begun, NULL, NULL);
}

json_t *roster_start(struct entry *entry)
{
    const struct server *server = entry->server;
    const struct ticket *ticket = &entry->ticket;
    int64_t pool = server->settings.pool_bytes, limit = ticket->limit_bytes;

    announce(entry, "started");
    start_partners(entry);
    if (ticket->state == TICKET_EXEMPT)
        return json_pack("{s:b}", "nested", entry->nested);
    /* A pool that someone chose also holds a job that is alone. */
    if (pool && (!limit || limit > pool))
        limit = pool;
    return json_pack("{s:I,s:I,s:I,s:I,s:o}", "memory_bytes", (json_int_t)limit, "expected_bytes",
                     (json_int_t)ticket->need.bytes, "pool_bytes", (json_int_t)server->queue.pool_bytes,
                     "machine_bytes", (json_int_t)server->machine_bytes, "cgroup", json_of_string(server->cgroup));
}

static void set_sample(struct entry *entry, json_t *sample)
{
    json_decref(entry->sample);
    entry->sample = json_incref(sample);
}

void roster_observe(struct entry *entry, json_t *sample)
{
    set_sample(entry, sample);
    queue_observe(&entry->server->queue, &entry->ticket, json_get_integer(sample, "bytes"));
    queue_set_paused(&entry->server->queue, &entry->ticket, json_get_present(sample, "paused") != NULL);
}

json_t *roster_explain_wait(struct entry *entry)
{
    static const char *const names[] = {[WAITS_FOR_SLOT] = "slot",
                                        [WAITS_FOR_POOL] = "pool",
                                        [WAITS_FOR_MACHINE] = "machine",
                                        [WAITS_FOR_TURN] = "turn"};
    struct queue *queue = &entry->server->queue;
    struct ticket *ticket = &entry->ticket;
    int64_t free_bytes;
    enum obstacle obstacle = queue_obstacle(queue, ticket, &free_bytes);
    json_t *reason;

    if (!queue->slots)
        reason = json_string("the daemon is stopping");
    else if (obstacle == WAITS_FOR_SLOT && ticket->cores > 1)
        reason = json_sprintf("needs %d slots for its threads", ticket->cores);
    else if (obstacle == WAITS_FOR_SLOT)
        reason = json_string("every slot is taken");
    else if (obstacle == WAITS_FOR_TURN)
        reason = json_string("a job ahead of it waits for room");
    else
        reason = json_sprintf("needs %s; %s %s", units_size(ticket->need.bytes).text,
                              obstacle == WAITS_FOR_POOL ? "the pool has" : "other programs leave",
                              units_size(free_bytes).text);
    return json_pack("{s:s,s:o}", "waits_for", names[obstacle], "reason", reason);
}

void roster_requeue(struct entry *entry)
{
    set_sample(entry, NULL);
    announce(entry, "requeued");
    queue_return(&entry->server->queue, &entry->ticket);
}

void roster_leave(struct entry *entry, const struct job_record *ended)
{
    if (ended && is_recorded(entry))
        forecast_learn(&entry->server->queue.forecast, ended);
    set_sample(entry, NULL);
    queue_leave(&entry->server->queue, &entry->ticket);
}

static int learn_row(void *forecast, json_t *row, struct error *err)
{
    AUTO_JOB_RECORD struct job_record *record = job_record_read(row);

    (void)err;
    if (record->flags && strstr(record->flags, "-t=")) {
        AUTO_STRINGS struct strings argv = {0};
        struct command command;

        strings_add(&argv, "nvcc");
        strings_add_shell_words(&argv, record->flags);
        command_parse(&command, argv.at, "/");
        record->pipelines = traits_pipelines(&command, machine_cores());
        command_fini(&command);
    }
    forecast_learn(forecast, record);
    return 0;
}

void roster_recall_history(struct server *server)
{
    struct error err;

    if (server->archive.store)
        lookup_visit_latest(server->archive.store, learn_row, &server->queue.forecast, &err);
}
