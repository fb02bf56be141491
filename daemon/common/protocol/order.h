/*
 * Ordering a keeper: `ptxwatchd --keeper ORDER COMMAND ARG...`, where ORDER is JSON. The keeper inherits its
 * owner's folder, environment and descriptors, and shares a socket with it: the lifeline. When the owner closes or
 * half-closes that, the job is cancelled. The keeper's last act is to send the job's record through it.
 */
#pragma once

#include "protocol/channel.h"
#include "protocol/limits.h"

#include <sys/types.h>

enum order_kind {
    ORDER_LAUNCH, /* asks the daemon for a slot, passes output on, and sends the daemon the record */
    ORDER_SUBMIT, /* already admitted, with output captured */
    ORDER_PROBE,  /* asks for a slot behind all builds, with output captured, and is not recorded */
    ORDER_SWEEP,  /* runs nothing: clears away what a killed keeper left of the command */
};

/* Borrows its pointers, any of which may be NULL. */
struct order {
    enum order_kind kind;
    struct limits limits;
    bool auto_why;   /* search in the background if it hits a limit */
    bool background; /* a probe that nobody waits for */
    bool alone;      /* there is no daemon to ask, as on a cluster's node */
    int lifeline;
    const char *key;       /* the job's; it also names the temp folder */
    const json_t *temp;    /* for a sweep: that folder, when the key and TMPDIR don't lead to it */
    const json_t *cwd;     /* for a sweep: the job's folder, when the sweep doesn't start there */
    const json_t *home;    /* see home_init_from */
    const json_t *options; /* the launcher's, which the keeper turns into limits once it knows the source */
    const json_t *retries; /* lists of cheaper flags */
    const json_t *grant;   /* the daemon's terms, for a job that it has admitted */
};

json_t *order_json(const struct order *order);
/* The order borrows from `json`. */
int order_read(struct order *order, const json_t *json, struct error *err);
/* The keeper's whole command line. */
void order_command(const struct order *order, char *const *argv, struct strings *command);
/* Starts a keeper in `cwd`, or here when that is NULL. The caller closes `lifeline` and reaps `pid`. */
int order_start(struct order order, char *const *argv, const char *cwd, pid_t *pid, struct channel *lifeline,
                struct error *err);
/* Clears away what the keeper of this order left when it was killed, and waits until that is done. */
void order_sweep(const char *key, char *const *argv, const char *cwd);
