#include "protocol/order.h"

#include "base/path.h"
#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

json_t *order_json(const struct order *order)
{
    return json_pack("{s:i,s:o,s:b,s:b,s:b,s:i,s:s*,s:O*,s:O*,s:O*,s:O*,s:O*,s:O*}", "kind", order->kind, "limits",
                     limits_json(&order->limits), "auto_why", order->auto_why, "background", order->background,
                     "alone", order->alone, "lifeline", order->lifeline, "key", order->key, "temp", order->temp,
                     "cwd", order->cwd, "home", order->home, "options", order->options, "retries", order->retries,
                     "grant", order->grant);
}

int order_read(struct order *order, const json_t *json, struct error *err)
{
    *order = (struct order){
        .kind = (enum order_kind)json_get_integer(json, "kind"),
        .auto_why = json_get_bool(json, "auto_why"),
        .background = json_get_bool(json, "background"),
        .alone = json_get_bool(json, "alone"),
        .lifeline = (int)json_get_integer(json, "lifeline"),
        .key = json_get_string(json, "key"),
        .temp = json_object_get(json, "temp"),
        .cwd = json_object_get(json, "cwd"),
        .home = json_object_get(json, "home"),
        .options = json_object_get(json, "options"),
        .retries = json_object_get(json, "retries"),
        .grant = json_object_get(json, "grant"),
    };
    if (!json_object_get(json, "kind"))
        return error_set(err, -EINVAL, "--keeper is for ptxwatch's own use");
    return limits_read(&order->limits, json_object_get(json, "limits"), err);
}

void order_command(const struct order *order, char *const *argv, struct strings *command)
{
    json_auto_t *json = order_json(order);

    strings_add_owned(command, path_beside_self("ptxwatchd"));
    strings_add(command, "--keeper");
    strings_add_owned(command, json_dumps(json, JSON_COMPACT));
    strings_add_all(command, argv);
}

static int pass_on_lifeline(const void *fd)
{
    return fcntl(*(const int *)fd, F_SETFD, 0);
}

int order_start(struct order order, char *const *argv, const char *cwd, pid_t *pid, struct channel *lifeline,
                struct error *err)
{
    AUTO_STRINGS struct strings command = {0};
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_from_errno(err, "cannot make a socket");
    order.lifeline = ends[1];
    order_command(&order, argv, &command);
    int failure = -spawn_start(&(struct spawn){command.at[0], command.at, environ, cwd, SPAWN_SIGNALS_INHERITED,
                                               pass_on_lifeline, &ends[1]},
                               pid);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return error_set(err, -failure, "cannot start %s: %s", command.at[0], strerror(failure));
    }
    *lifeline = (struct channel){.fd = ends[0]};
    return 0;
}

void order_sweep(const char *key, char *const *argv, const char *cwd)
{
    struct channel lifeline = {.fd = -1};
    struct error err;
    pid_t sweeper = 0;

    if (order_start((struct order){.kind = ORDER_SWEEP, .key = key}, argv, cwd, &sweeper, &lifeline, &err) == 0)
        waitpid(sweeper, NULL, 0);
    channel_close(&lifeline);
}
