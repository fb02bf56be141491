/* A keeper's dealings with the daemon. None of them can fail the job: with no daemon, it runs anyway. */
#pragma once

#include "keeper/watch.h"
#include "protocol/home.h"
#include "protocol/job_record.h"
#include "protocol/order.h"

/* Set the first four, and daemon.fd and standby_fd to -1. */
struct lease {
    const struct order *order;
    const struct home *home;
    struct watch *watch;
    struct job_record *record; /* borrowed */

    struct channel daemon; /* holds the job's place until it is closed */
    json_t *grant;         /* the daemon's terms, or NULL */
    int standby_fd;        /* holds its place when there is no daemon */
    int64_t standby_slots; /* how many such places there are, if the daemon said so before it went */
    bool warned, has_waited;
    int64_t told_bytes;
    double told_at_s;
    size_t told_stages;
    enum pause told_pause;
};

/*
 * Both wait for the job's turn, and hand the watch the daemon's terms. They return early when the job is cancelled.
 * `outer_keeper` is the one that this process runs under, or 0.
 */
void lease_take(struct lease *lease, pid_t outer_keeper);
void lease_take_again(struct lease *lease);
/* For a job that has ended, but whose last output nobody reads yet. */
void lease_lend_slot(struct lease *lease);
/* Adds the record's id to it, or else leaves it in the spool for the next daemon. Nobody sweeps after this. */
void lease_hand_over_record(struct lease *lease);
void lease_fini(struct lease *lease);
