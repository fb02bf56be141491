#include "server/daemon.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/machine.h"
#include "base/terminal.h"
#include "base/units.h"
#include "keeper/cgroup.h"
#include "protocol/connect.h"
#include "protocol/rpc.h"
#include "server/errand.h"
#include "server/handover.h"
#include "server/methods.h"
#include "server/roster.h"
#include "server/systemd.h"
#include "server/upkeep.h"
#include "server/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

enum { HANDOVER_S = 8, WIND_DOWN_S = 5, WIND_DOWN_POLL_MS = 5, DRAIN_POLL_MS = 50 };

static const int handled_signals[] = {SIGINT, SIGTERM, SIGHUP};

struct daemon {
    struct server server;
    json_t *options;
    struct systemd systemd;
    char *lock_path;
    int lock_fd;
    uv_signal_t signals[COUNT(handled_signals)];
    struct upkeep upkeep;
    uv_timer_t wind_down, watchdog;
    double deadline_s; /* of the drain, then of the workers */
};

/* On a shared folder, the lock's holder may be on another host, where we cannot connect to it. */
static int check_lock_holder(const struct daemon *daemon, struct error *err)
{
    char host[256] = "";

    if (pread(daemon->lock_fd, host, sizeof(host) - 1, 0) > 0 && !equals(host, machine_name()))
        return error_set(err, -EBUSY, "a daemon on %s serves %s; unset PTXWATCH_HOME, or give each host its own",
                         host, daemon->server.home.runtime);
    return 0;
}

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

        if (errno != EWOULDBLOCK)
            return error_from_errno(err, "cannot lock %s", daemon->lock_path);
        if (check_lock_holder(daemon, err) < 0)
            return err->code;
        bool answers = daemon->systemd.listen_fd < 0 && connect_existing(home, &other, err) == 0;
        channel_close(&other);
        if (answers || clock_steady_s() > deadline)
            return error_set(err, -EBUSY, "a daemon already serves %s; end it with `ptxwatch stop` first",
                             home->socket);
    }
    (void)!pwrite(daemon->lock_fd, machine_name(), strlen(machine_name()) + 1, 0);
    return 0;
}

/* The available memory, less a twentieth of the total or 1 GiB, which is left for the system. */
static int64_t free_bytes(void)
{
    static int64_t reserve;

    if (!reserve)
        reserve = machine_memory_bytes() / 20 < GIB ? machine_memory_bytes() / 20 : GIB;
    return machine_available_bytes() - reserve;
}

/* With no slots, waiting launchers stay waiting, and queue again at the next daemon. */
static void size_queue(struct server *server)
{
    const struct settings *settings = &server->settings;

    server->machine_bytes = machine_memory_bytes();
    server->queue.slots = server->draining ? 0 : settings->jobs ? settings->jobs : machine_usable_cores();
    server->queue.pool_bytes = settings->pool_bytes ? settings->pool_bytes : limits_default_memory();
    queue_review(&server->queue);
}

int daemon_load_settings(struct settings *settings, json_t *options, struct error *err)
{
    struct home home;

    home_init(&home);
    if (json_object_get(options, "ready-fd"))
        handover_take(&home, options);
    int rc = settings_load_with(settings, home.config, options, err);
    settings_print_warnings(settings);
    home_fini(&home);
    return rc;
}

static void reload(struct daemon *daemon)
{
    struct server *server = &daemon->server;
    struct settings fresh;
    struct error err;

    if (daemon_load_settings(&fresh, daemon->options, &err) < 0 || fresh.is_unread) {
        terminal_complain("%s; the old settings stay", fresh.is_unread ? "the config is unread" : err.message);
        settings_fini(&fresh);
        return;
    }
    settings_fini(&server->settings);
    server->settings = fresh;
    size_queue(server);
    terminal_complain("reloaded %s", server->home.config);
}

static void on_wind_down(uv_timer_t *timer)
{
    struct daemon *daemon = timer->data;
    struct server *server = &daemon->server;

    if (clock_steady_s() > daemon->deadline_s)
        workers_kill_all(server);
    if (!LIST_EMPTY(&server->workers) || !STAILQ_EMPTY(&server->archive.working))
        return;
    connections_close_all(server);
    uv_close((uv_handle_t *)timer, NULL);
    uv_close((uv_handle_t *)&daemon->watchdog, NULL);
    uv_close((uv_handle_t *)&server->stop, NULL);
    for (size_t i = 0; i < COUNT(daemon->signals); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
}

/* Our own workers are cancelled. Launchers' jobs go on under their keepers, which spool the records. */
static void on_stop(uv_async_t *stop)
{
    struct daemon *daemon = stop->data;
    struct server *server = &daemon->server;

    if (server->stopping)
        return;
    server->stopping = server->draining = true;
    size_queue(server);
    if (!server->queue.waiting_count[FOR_USER] && !server->queue.running_count[FOR_USER])
        handover_leave(&server->home, NULL);
    systemd_notify(&daemon->systemd, "STOPPING=1");
    upkeep_stop(&daemon->upkeep);
    errands_stop_background(server);
    connections_stop(server);
    daemon->deadline_s = clock_steady_s() + WIND_DOWN_S;
    uv_timer_start(&daemon->wind_down, on_wind_down, 0, WIND_DOWN_POLL_MS);
}

static void on_drain(uv_timer_t *timer)
{
    struct daemon *daemon = timer->data;

    if (!daemon->server.queue.running_count[FOR_USER] || clock_steady_s() > daemon->deadline_s)
        uv_async_send(&daemon->server.stop);
}

/* SIGTERM lets the running jobs finish; a second one doesn't wait. */
static void on_signal(uv_signal_t *handle, int number)
{
    struct daemon *daemon = handle->data;
    struct server *server = &daemon->server;

    if (number == SIGHUP) {
        reload(daemon);
    } else if (number == SIGTERM && !server->draining) {
        server->draining = true;
        size_queue(server);
        errands_stop_background(server);
        daemon->deadline_s = clock_steady_s() + server->settings.drain_s;
        uv_timer_start(&daemon->wind_down, on_drain, 0, DRAIN_POLL_MS);
    } else {
        uv_async_send(&server->stop);
    }
}

static void on_watchdog(uv_timer_t *timer)
{
    systemd_notify(&((struct daemon *)timer->data)->systemd, "WATCHDOG=1");
}

static void start_handles(struct daemon *daemon)
{
    uv_loop_t *loop = daemon->server.loop;

    uv_async_init(loop, &daemon->server.stop, on_stop);
    uv_timer_init(loop, &daemon->wind_down);
    uv_timer_init(loop, &daemon->watchdog);
    daemon->server.stop.data = daemon->wind_down.data = daemon->watchdog.data = daemon;
    if (daemon->systemd.watchdog_s > 0)
        uv_timer_start(&daemon->watchdog, on_watchdog, 0, (uint64_t)(daemon->systemd.watchdog_s * 1000 / 2));
    for (size_t i = 0; i < COUNT(handled_signals); i++) {
        uv_signal_init(loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, handled_signals[i]);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void allow_many_clients(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < 32768) {
        files.rlim_cur = files.rlim_max < 32768 ? files.rlim_max : 32768;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static void announce_ready(const struct daemon *daemon)
{
    const struct server *server = &daemon->server;

    terminal_complain("serving %s with %lld slots and a pool of %s; limits by %s%s", server->home.socket,
                      (long long)server->queue.slots, units_size(server->queue.pool_bytes).text,
                      server->cgroup ? "cgroup" : "sampling, since ",
                      server->cgroup ? "" : server->why_sampled.message);
    systemd_notify(&daemon->systemd, "READY=1");
}

static int serve(struct daemon *daemon, int ready_fd, struct error *err)
{
    struct server *server = &daemon->server;

    allow_many_clients();
    handover_leave(&server->home, daemon->options);
    files_remove_tree(server->work_folder);
    server->cgroup = cgroup_claim(json_get_bool(daemon->options, "cgroup"), &server->why_sampled);
    if (server->cgroup)
        cgroup_remove_empty(server->cgroup);
    errands_init(server);
    server->queue = (struct queue){.now_s = clock_steady_s, .free_bytes = free_bytes};
    queue_init(&server->queue);
    size_queue(server);
    archive_init(&server->archive, server->loop, server->home.database, server->home.spool);
    roster_recall_history(server);
    start_handles(daemon);
    int rc = connections_init(server, methods_find, err);
    if (rc == 0)
        rc = upkeep_start(&daemon->upkeep, server, daemon->lock_path, daemon->systemd.listen_fd, err);
    if (rc == 0 && daemon->systemd.notify_length)
        announce_ready(daemon);
    if (rc == 0 && ready_fd >= 0) {
        struct channel ready = {.fd = ready_fd};

        channel_send(&ready, rpc_result(NULL, json_true()), err);
        channel_close(&ready);
    }
    if (rc == 0)
        uv_run(server->loop, UV_RUN_DEFAULT);
    archive_fini(&server->archive);
    forecast_fini(&server->queue.forecast);
    free(server->cgroup);
    if (rc == 0 && uv_loop_close(server->loop) < 0)
        rc = error_set(err, -EBUSY, "a handle was left open");
    return rc;
}

int daemon_run(struct settings *settings, json_t *options, int ready_fd, struct error *err)
{
    struct daemon daemon = {.server = {.loop = uv_default_loop(), .settings = *settings}, .options = options};

    *settings = (struct settings){0};
    systemd_init(&daemon.systemd);
    home_init(&daemon.server.home);
    daemon.server.work_folder = xformat("%s/work/%s", daemon.server.home.state, machine_name());
    daemon.lock_path = xformat("%s/daemon.lock", daemon.server.home.runtime);
    home_pin(&daemon.server.home);
    int rc = daemon.server.loop ? claim_home(&daemon, err) : error_from_errno(err, "cannot make an event loop");
    if (rc == 0)
        rc = serve(&daemon, ready_fd, err);
    free(daemon.lock_path);
    free(daemon.server.work_folder);
    settings_fini(&daemon.server.settings);
    home_fini(&daemon.server.home);
    return rc;
}
