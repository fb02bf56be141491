/* A process that the daemon started, a keeper or an errand, and the socket that it holds as descriptor 3. */
#pragma once

#include "protocol/channel.h"
#include "server/server.h"
#include "server/stream.h"

struct worker_plan {
    char **argv;
    const char *cwd;
    char **env; /* NULL for the daemon's own */
    void *owner;
    /* Each notification; may be NULL. */
    void (*on_notification)(void *owner, json_t *message);
    /* Once, when the process has ended, with its last other message or NULL.
     * The worker is then gone. May be NULL. */
    void (*on_done)(void *owner, json_t *message);
    int *wait_status; /* filled in before `on_done`; may be NULL */
};

/* Frees itself. NULL on failure, with no callback. */
struct worker *worker_start(struct server *server, const struct worker_plan *plan, struct error *err);
pid_t worker_pid(const struct worker *worker);
/* Takes the reference to `message`. */
void worker_send(struct worker *worker, json_t *message);
/* Asks it to wind up and report what it has. */
void worker_cancel(struct worker *worker);
void workers_kill_all(struct server *server);
