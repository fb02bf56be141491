#include "ask.h"
#include "base/clock.h"
#include "base/syscalls.h"
#include "protocol/connect.h"
#include "protocol/rpc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

enum { STOP_TIMEOUT_MS = 30000, CONNECT_TIMEOUT_S = 10 };

/*
 * The socket closes a moment before the exit. It is all we have on an old kernel, across pid namespaces, or when
 * systemd made it.
 */
static int stop_daemon(struct channel *daemon, struct error *err)
{
    int pid = home_peer(daemon->fd).pid, process = (int)syscall(SYSCALL_PIDFD_OPEN, pid, 0);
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

/* A daemon that holds its lock but has no socket is starting, stopping, or about to make the socket again. */
static int connect_to_daemon(const struct home *home, struct channel *daemon, struct error *err)
{
    AUTO_FREE char *path = xformat("%s/daemon.lock", home->runtime);
    int rc = connect_existing(home, daemon, err), lock = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    double deadline = clock_steady_s() + CONNECT_TIMEOUT_S;

    if (lock < 0)
        return rc;
    while (rc < 0 && flock(lock, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        if (clock_steady_s() > deadline) {
            rc = error_set(err, -EBUSY, "a daemon holds %s, but doesn't answer here; kill it, on its own host",
                           path);
            break;
        }
        usleep(10000);
        rc = connect_existing(home, daemon, err);
    }
    close(lock);
    return rc;
}

static int run(const struct invocation *invocation)
{
    struct channel daemon = {.fd = -1};
    struct error err;
    struct home home;

    home_init(&home);
    int rc = connect_to_daemon(&home, &daemon, &err);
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
