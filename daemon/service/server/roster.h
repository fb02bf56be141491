/* The jobs that run or wait, whoever started their keepers: how they join the queue, and what is known of them. */
#pragma once

#include "server/server.h"

/* The first member of its owner, who fills the first group and the ticket's purpose and callbacks. */
struct entry {
    struct ticket ticket;
    struct server *server;
    struct job_record *record; /* as begun; owned */
    pid_t keeper;
    void (*cancel)(struct entry *entry);

    json_t *sample; /* what its keeper last reported: "bytes", "stage", "arch" and "paused" */
    bool nested;    /* part of another compile, so neither counted nor recorded */
};

/* `outer_keeper` is the one that the job runs under, or 0.
 * The ticket's on_grant may be called before it returns. */
void roster_enter(struct entry *entry, int64_t limit_bytes, pid_t client, pid_t outer_keeper);
/* What a job that starts must keep to, for its keeper (see keeper/lease.h). */
json_t *roster_start(struct entry *entry);
void roster_observe(struct entry *entry, json_t *sample);
/* Of a waiting job: "waits_for", and "reason" in words. */
json_t *roster_explain_wait(struct entry *entry);
void roster_requeue(struct entry *entry);
/* `ended` is the job's finished record, or NULL. */
void roster_leave(struct entry *entry, const struct job_record *ended);

struct entry *roster_find(const struct server *server, const char *key);
/* Gives the forecast what the history knows. */
void roster_recall_history(struct server *server);
