/*
 * The process of one errand: `ptxwatchd --errand NAME`. It reads its task, {"params", "job", "background", "slots",
 * "folder", "home"}, from the daemon on WORKER_FD, sends "progress", "profiled" and "ran" notifications, and ends
 * with one answer. The end of its input means wind up.
 */
#pragma once

#include "store/store.h"

/* A method of the socket. It is either a query, which gets the store and the parameters, or has an `answer`. */
struct errand_kind {
    const char *name, *keys;
    store_task *query;
    bool writes;
    json_t *(*answer)(const json_t *task, struct error *err);
    store_task *save;   /* run by the daemon on the answer; those that have it are about a job or a build */
    store_task *recall; /* gives the job, and an answer that was saved for it; NULL when none is used again */
};

const struct errand_kind *errand_kind_named(const char *name);
int errand_main(const char *name);
