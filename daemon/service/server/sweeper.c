#include "server/sweeper.h"

#include "protocol/order.h"
#include "server/worker.h"

#include <sys/wait.h>

enum { MOST_TRIES = 5 };

struct sweeper {
    struct server *server;
    struct strings command;
    int tries, wait_status;
};

static void sweeper_free(struct sweeper *sweeper)
{
    strings_fini(&sweeper->command);
    free(sweeper);
}

static void on_done(void *owner, json_t *message);

/* It starts in no folder of the job's, since that may be gone, as a probe's is when its search has died. */
static void try_sweep(struct sweeper *sweeper)
{
    struct worker_plan plan = {
        .argv = sweeper->command.at, .owner = sweeper, .on_done = on_done, .wait_status = &sweeper->wait_status};
    struct error err;

    sweeper->tries++;
    if (!worker_start(sweeper->server, &plan, &err))
        sweeper_free(sweeper);
}

/* Whatever killed the keeper may kill its sweeper too. */
static void on_done(void *owner, json_t *message)
{
    struct sweeper *sweeper = owner;

    (void)message;
    if (WIFSIGNALED(sweeper->wait_status) && sweeper->tries < MOST_TRIES && !sweeper->server->stopping)
        try_sweep(sweeper);
    else
        sweeper_free(sweeper);
}

void sweeper_start(struct server *server, const struct job_record *record)
{
    json_auto_t *grant = json_pack("{s:o}", "cgroup", json_of_string(server->cgroup));
    json_auto_t *temp = json_of_string(record->temp_folder), *cwd = json_of_string(record->cwd);
    struct order order = {.kind = ORDER_SWEEP, .key = record->key, .temp = temp, .cwd = cwd, .grant = grant};
    struct sweeper *sweeper = xcalloc(1, sizeof(*sweeper));

    sweeper->server = server;
    order_command(&order, record->argv.at, &sweeper->command);
    try_sweep(sweeper);
}
