#include "server/daemon.h"

#include "base/clock.h"
#include "base/machine.h"
#include "protocol/connect.h"
#include "protocol/rpc.h"
#include "server/errand.h"
#include "server/methods.h"
#include "server/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HANDOVER_S = 8, WIND_DOWN_S = 5, WIND_DOWN_POLL_MS = 5 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

struct daemon {
    struct server server;
    char *lock_path;
    int lock_fd;
    uv_signal_t signals[COUNT(stop_signals)];
    uv_fs_event_t lock_watch;
    uv_timer_t wind_down;
    double kill_at_s;
};

/* The lock is held for life. One that a stopping daemon still holds is waited for. */
static int claim_home(struct daemon *daemon, struct error *err)
{
    const struct home *home = &daemon->server.home;

    if (home_prepare(home, err) < 0)
        return err->code;
    daemon->lock_fd = open(daemon->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (daemon->lock_fd < 0)
        return error_from_errno(err, "cannot open %s", daemon->lock_path);
    for (double deadline = clock_steady_s() + HANDOVER_S; flock(daemon->lock_fd, LOCK_EX | LOCK_NB) < 0;
         usleep(10000)) {
        struct channel other = {.fd = -1};
        bool answers = connect_existing(home, &other, err) == 0;

        channel_close(&other);
        if (answers || clock_steady_s() > deadline)
            return error_set(err, -EBUSY, "a daemon already serves %s; end it with `ptxwatch stop` first",
                             home->socket);
    }
    return 0;
}

static int listen_on_socket(struct server *server, struct error *err)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    unlink(server->home.socket);
    mode_t mask = umask(0177);
    int rc = fd < 0 ? -errno : home_attach_socket(&server->home, fd, true);
    umask(mask);
    if (rc == 0)
        rc = connections_serve(server, fd, methods_find);
    return rc < 0 ? error_set(err, rc, "cannot listen on %s: %s", server->home.socket, strerror(-rc)) : 0;
}

static void on_wind_down(uv_timer_t *timer)
{
    struct daemon *daemon = timer->data;
    struct server *server = &daemon->server;

    if (clock_steady_s() > daemon->kill_at_s)
        workers_kill_all(server);
    if (!LIST_EMPTY(&server->workers) || !STAILQ_EMPTY(&server->archive.working))
        return;
    connections_close_all(server);
    uv_close((uv_handle_t *)timer, NULL);
    uv_close((uv_handle_t *)&server->stop, NULL);
    uv_close((uv_handle_t *)&daemon->lock_watch, NULL);
    for (size_t i = 0; i < COUNT(daemon->signals); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
}

/* Our own workers are cancelled. Launchers' jobs go on under their keepers, which spool the records. */
static void on_stop(uv_async_t *stop)
{
    struct daemon *daemon = stop->data;
    struct server *server = &daemon->server;
    struct stat lock;

    if (server->stopping)
        return;
    server->stopping = true;
    if (fstat(daemon->lock_fd, &lock) == 0 && lock.st_nlink > 0)
        unlink(server->home.socket);
    errands_stop_background(server);
    connections_stop(server);
    daemon->kill_at_s = clock_steady_s() + WIND_DOWN_S;
    uv_timer_start(&daemon->wind_down, on_wind_down, 0, WIND_DOWN_POLL_MS);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    uv_async_send(&((struct daemon *)handle->data)->server.stop);
}

/* With its folder deleted, nobody could reach the daemon again, not even to stop it. */
static void on_lock_changed(uv_fs_event_t *watch, const char *name, int events, int status)
{
    struct daemon *daemon = watch->data;
    struct stat lock;

    (void)name, (void)events, (void)status;
    if (fstat(daemon->lock_fd, &lock) == 0 && lock.st_nlink == 0)
        uv_async_send(&daemon->server.stop);
}

static void arrange_stopping(struct daemon *daemon)
{
    uv_loop_t *loop = daemon->server.loop;

    uv_async_init(loop, &daemon->server.stop, on_stop);
    uv_timer_init(loop, &daemon->wind_down);
    uv_fs_event_init(loop, &daemon->lock_watch);
    daemon->server.stop.data = daemon->wind_down.data = daemon->lock_watch.data = daemon;
    uv_fs_event_start(&daemon->lock_watch, on_lock_changed, daemon->lock_path, 0);
    for (size_t i = 0; i < COUNT(stop_signals); i++) {
        uv_signal_init(loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, stop_signals[i]);
    }
    signal(SIGPIPE, SIG_IGN);
}

static void allow_many_clients(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < 32768) {
        files.rlim_cur = files.rlim_max < 32768 ? files.rlim_max : 32768;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static int serve(struct daemon *daemon, int ready_fd, struct error *err)
{
    struct server *server = &daemon->server;
    const struct settings *settings = &server->settings;

    allow_many_clients();
    TAILQ_INIT(&server->background);
    queue_init(&server->queue, settings->jobs ? settings->jobs : machine_cores(), settings->pool_bytes);
    archive_init(&server->archive, server->loop, server->home.database, server->home.spool);
    arrange_stopping(daemon);
    int rc = listen_on_socket(server, err);
    if (rc == 0 && ready_fd >= 0) {
        struct channel ready = {.fd = ready_fd};

        channel_send(&ready, rpc_result(NULL, json_true()), err);
        channel_close(&ready);
    }
    if (rc == 0)
        uv_run(server->loop, UV_RUN_DEFAULT);
    archive_fini(&server->archive);
    if (rc == 0 && uv_loop_close(server->loop) < 0)
        rc = error_set(err, -EBUSY, "a handle was left open");
    return rc;
}

int daemon_run(const struct settings *settings, int ready_fd, struct error *err)
{
    struct daemon daemon = {.server = {.loop = uv_default_loop(), .settings = *settings}};

    home_init(&daemon.server.home);
    daemon.lock_path = xformat("%s/daemon.lock", daemon.server.home.runtime);
    if (getenv("PTXWATCH_HOME") && getenv("PTXWATCH_HOME")[0])
        setenv("PTXWATCH_HOME", daemon.server.home.state, 1); /* Workers run in other folders. */
    int rc = claim_home(&daemon, err);
    if (rc == 0)
        rc = serve(&daemon, ready_fd, err);
    free(daemon.lock_path);
    home_fini(&daemon.server.home);
    return rc;
}
