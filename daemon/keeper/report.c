#include "keeper/report.h"

#include "base/files.h"
#include "base/terminal.h"
#include "protocol/connect.h"
#include "protocol/rpc.h"

#include <errno.h>
#include <string.h>

enum { ANSWER_TIMEOUT_MS = 5000 };

/* The daemon says at once whether the job starts or waits, so only a wait that it announced may be long. */
static json_t *await_turn(struct channel *daemon, struct watch *watch, struct error *err)
{
    for (int timeout_ms = ANSWER_TIMEOUT_MS;; timeout_ms = CHANNEL_FOREVER) {
        int ready = daemon->input.length ? 1 : watch_wait_for(watch, daemon->fd, timeout_ms);

        if (ready <= 0) {
            error_set(err, ready < 0 ? -ECANCELED : -ETIMEDOUT, "the daemon doesn't answer");
            return NULL;
        }
        json_auto_t *message = channel_receive(daemon, ANSWER_TIMEOUT_MS, err);
        if (!message)
            return NULL;
        if (json_object_get(message, "id"))
            return rpc_open_answer(message, err);
    }
}

static int ask(struct channel *daemon, const struct home *home, const struct order *order, json_t *record,
               struct watch *watch, struct error *err)
{
    bool probe = order->kind == ORDER_PROBE;
    const char *purpose = !probe ? "build" : order->background ? "background" : "probe";

    if ((probe ? connect_existing(home, daemon, err) : connect_or_start(home, daemon, err)) < 0)
        return err->code;
    json_t *params =
        json_pack("{s:s,s:O,s:o}", "purpose", purpose, "job", record, "limits", limits_json(&order->limits));
    if (channel_send(daemon, rpc_request("keeper.admit", params), err) < 0)
        return err->code;
    json_auto_t *grant = await_turn(daemon, watch, err);
    if (!grant)
        return err->code;
    if (json_get_integer(grant, "memory_bytes"))
        watch->limits.memory_bytes = json_get_integer(grant, "memory_bytes");
    return 0;
}

void report_ask_for_slot(struct channel *daemon, const struct home *home, const struct order *order, json_t *record,
                         struct watch *watch)
{
    struct error err;
    int rc = ask(daemon, home, order, record, watch, &err);

    /* The daemon went away while we waited: queue again at its successor, rather than all start at once. */
    if (rc == -EPIPE) {
        channel_close(daemon);
        rc = ask(daemon, home, order, record, watch, &err);
    }
    if (rc == 0 || rc == -ECANCELED)
        return;
    channel_close(daemon);
    if (order->kind == ORDER_LAUNCH)
        terminal_complain("warning: %s; running the job under its limits without the daemon", err.message);
}

static bool deliver(struct channel *daemon, json_t *record)
{
    struct error err;

    if (daemon->fd < 0 || channel_send(daemon, rpc_request("keeper.record", json_incref(record)), &err) < 0)
        return false;
    for (;;) {
        json_auto_t *message = channel_receive(daemon, ANSWER_TIMEOUT_MS, &err);
        json_t *id = json_object_get(json_object_get(message, "result"), "id");

        if (!message || json_object_get(message, "error"))
            return false;
        if (id) /* Anything else belongs to an admission that a cancelled job no longer waited for. */
            return json_object_set(record, "id", id) == 0;
    }
}

void report_record(struct channel *daemon, const struct home *home, json_t *record)
{
    if (deliver(daemon, record))
        return;
    AUTO_FREE char *path = xformat("%s/%s-%s.json", home->spool, json_get_string(record, "started_at"),
                                   json_get_string(record, "key"));
    AUTO_FREE char *line = json_line(record);
    struct error err;

    files_publish(path, line, strlen(line), &err);
}
