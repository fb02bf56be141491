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
    ORDER_SUBMIT, /* the daemon's own: already admitted, with output captured */
    ORDER_PROBE,  /* asks for a slot behind all builds, with output captured, and is not recorded */
};

struct order {
    enum order_kind kind;
    struct limits limits;
    bool auto_why;   /* search in the background if it hits a limit */
    bool background; /* a probe that nobody waits for */
    int lifeline;
};

/* The keeper's whole command line. */
void order_command(const struct order *order, char *const *argv, struct strings *command);
int order_parse(struct order *order, const char *text, struct error *err);
/* Starts a keeper in `cwd`, or here when that is NULL. The caller closes `lifeline` and reaps `pid`. */
int order_start(struct order order, char *const *argv, const char *cwd, pid_t *pid, struct channel *lifeline,
                struct error *err);
/* What to tell the user about a job that was stopped at a limit; NULL for any other. The caller frees it. */
char *order_limit_message(const json_t *job);
