#include "server/upkeep.h"

#include "base/path.h"
#include "base/terminal.h"
#include "server/connection.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MEND_DELAY_MS = 200, /* a file made again in the middle of `rm -r` would make that fail */
    POLL_MS = 2000,      /* where inotify has run out */
    QUIET_MS = 1000,
};

static int listen_on(struct upkeep *upkeep, int fd, struct error *err)
{
    const struct home *home = &upkeep->server->home;
    int rc = 0;

    upkeep->owns_socket = fd < 0;
    if (upkeep->owns_socket) {
        fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        remove(home->socket);
        /* The file takes the socket's own mode. */
        rc = fd < 0 || fchmod(fd, 0600) < 0 ? -errno : home_attach_socket(home, fd, true);
    }
    if (rc == 0)
        rc = connections_listen(upkeep->server, fd);
    else if (fd >= 0)
        close(fd);
    upkeep->socket = rc == 0 ? files_id(home->socket) : (struct file_id){0};
    return rc < 0 ? error_set(err, rc, "cannot listen on %s: %s", home->socket, strerror(-rc)) : 0;
}

static void mend_log(struct upkeep *upkeep)
{
    const char *path = upkeep->server->home.log;

    if (!upkeep->log.inode || files_is_still(path, upkeep->log))
        return;
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0600);
    if (fd < 0)
        return;
    dup2(fd, STDERR_FILENO);
    close(fd);
    upkeep->log = files_id(path);
}

/* A daemon that nobody can connect to makes way for one that can say what is wrong. */
static void mend_socket(struct upkeep *upkeep)
{
    struct server *server = upkeep->server;
    const char *path = server->home.socket;
    struct error err;

    if (!upkeep->socket.inode || (files_is_still(path, upkeep->socket) && access(path, W_OK) == 0))
        return;
    if (listen_on(upkeep, -1, &err) < 0) {
        terminal_complain("%s; stopping", err.message);
        uv_async_send(&server->stop);
        return;
    }
    server->socket_change = "the socket was deleted or replaced under the daemon, which made it again";
    terminal_complain("%s", server->socket_change);
}

/* Without the lock, a second daemon could start. It also goes when the whole home is deleted. */
static bool stop_if_unlocked(struct upkeep *upkeep)
{
    if (files_is_still(upkeep->lock_path, upkeep->lock))
        return false;
    terminal_complain("%s is gone or replaced; stopping, and the next job starts a daemon", upkeep->lock_path);
    uv_fs_event_stop(&upkeep->runtime_watch);
    uv_fs_event_stop(&upkeep->state_watch);
    uv_async_send(&upkeep->server->stop);
    return true;
}

static void watch_folders(struct upkeep *upkeep);

static void on_mend(uv_timer_t *timer)
{
    struct upkeep *upkeep = timer->data;

    if (stop_if_unlocked(upkeep))
        return;
    files_make_folders(upkeep->server->home.state, 0700, &(struct error){0});
    watch_folders(upkeep);
    mend_log(upkeep);
    mend_socket(upkeep);
    archive_follow_files(&upkeep->server->archive);
}

static void on_quiet(uv_timer_t *timer)
{
    archive_settle(&((struct upkeep *)timer->data)->server->archive);
}

static void on_folder_changed(uv_fs_event_t *watch, const char *name, int events, int status)
{
    struct upkeep *upkeep = watch->data;

    (void)status;
    if (ends_with(name, "-wal") && !(events & UV_RENAME)) {
        uv_timer_start(&upkeep->quiet_timer, on_quiet, QUIET_MS, 0);
        return;
    }
    bool matters = (events & UV_RENAME && !ends_with(name, "-journal")) ||
                   equals(name, path_base(upkeep->server->home.socket)) ||
                   equals(name, path_base(upkeep->lock_path));
    if (matters && !stop_if_unlocked(upkeep))
        uv_timer_start(&upkeep->mend_timer, on_mend, MEND_DELAY_MS, 0);
}

/* A watch stays with a folder that is moved or deleted, so each mending sets them anew. */
static void watch_folders(struct upkeep *upkeep)
{
    const struct home *home = &upkeep->server->home;

    uv_fs_event_stop(&upkeep->runtime_watch);
    uv_fs_event_stop(&upkeep->state_watch);
    if (uv_fs_event_start(&upkeep->runtime_watch, on_folder_changed, home->runtime, 0) < 0 ||
        (!equals(home->runtime, home->state) &&
         uv_fs_event_start(&upkeep->state_watch, on_folder_changed, home->state, 0) < 0))
        uv_timer_start(&upkeep->mend_timer, on_mend, POLL_MS, 0);
}

int upkeep_start(struct upkeep *upkeep, struct server *server, const char *lock_path, int listen_fd,
                 struct error *err)
{
    struct stat output;

    *upkeep = (struct upkeep){.server = server, .lock_path = lock_path, .lock = files_id(lock_path)};
    if (fstat(STDERR_FILENO, &output) == 0 &&
        files_is_still(server->home.log, (struct file_id){output.st_dev, output.st_ino}))
        upkeep->log = files_id(server->home.log);
    uv_fs_event_init(server->loop, &upkeep->runtime_watch);
    uv_fs_event_init(server->loop, &upkeep->state_watch);
    uv_timer_init(server->loop, &upkeep->mend_timer);
    uv_timer_init(server->loop, &upkeep->quiet_timer);
    upkeep->runtime_watch.data = upkeep->state_watch.data = upkeep;
    upkeep->mend_timer.data = upkeep->quiet_timer.data = upkeep;
    watch_folders(upkeep);
    uv_timer_start(&upkeep->quiet_timer, on_quiet, QUIET_MS, 0);
    return listen_on(upkeep, listen_fd, err);
}

void upkeep_stop(struct upkeep *upkeep)
{
    /* With the lock gone, the folder is being deleted, or is the next daemon's. */
    if (upkeep->owns_socket && files_is_still(upkeep->lock_path, upkeep->lock) &&
        files_is_still(upkeep->server->home.socket, upkeep->socket))
        unlink(upkeep->server->home.socket);
    uv_close((uv_handle_t *)&upkeep->runtime_watch, NULL);
    uv_close((uv_handle_t *)&upkeep->state_watch, NULL);
    uv_close((uv_handle_t *)&upkeep->mend_timer, NULL);
    uv_close((uv_handle_t *)&upkeep->quiet_timer, NULL);
}
