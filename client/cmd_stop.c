#include "ask.h"
#include "protocol/connect.h"
#include "protocol/rpc.h"

#include <errno.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STOP_TIMEOUT_MS = 30000 };

/*
 * The socket closes a moment before the exit. It is all we have on an old kernel, across pid namespaces, or when
 * systemd made it.
 */
static int stop_daemon(struct channel *daemon, struct error *err)
{
    int pid = home_peer(daemon->fd).pid, process = (int)syscall(SYS_pidfd_open, pid, 0);
    int rc = channel_send(daemon, rpc_request("stop", NULL), err);
    json_auto_t *answer = rc == 0 ? channel_receive(daemon, STOP_TIMEOUT_MS, err) : NULL;
    bool is_peer = process >= 0 && json_get_integer(json_object_get(answer, "result"), "pid") == pid;

    if (rc == 0 && ((!answer && err->code == -ETIMEDOUT) ||
                    poll(&(struct pollfd){is_peer ? process : daemon->fd, POLLIN, 0}, 1, STOP_TIMEOUT_MS) == 0))
        rc = error_set(err, -ETIMEDOUT, "the daemon hasn't stopped after %d s; kill it", STOP_TIMEOUT_MS / 1000);
    if (process >= 0)
        close(process);
    return rc;
}

static int run(const struct invocation *invocation)
{
    struct channel daemon = {.fd = -1};
    struct error err;
    struct home home;

    home_init(&home);
    int rc = connect_existing(&home, &daemon, &err);
    bool was_running = rc == 0;
    if (was_running)
        rc = stop_daemon(&daemon, &err);
    channel_close(&daemon);
    home_fini(&home);
    if (rc < 0 && rc != -ECONNREFUSED)
        return refuse(&err);
    json_auto_t *result = json_pack("{s:b}", "stopped", was_running);
    if (invocation->json)
        print_json(result);
    else if (!was_running)
        puts("No daemon is running.");
    return 0;
}

const struct cli_command cmd_stop = {
    .name = "stop",
    .synopsis = "",
    .summary = "stop the daemon; launchers' compiles finish under their limits",
    .run = run,
};
