#include "server/worker.h"

#include "base/spawn.h"
#include "base/units.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct worker {
    pid_t pid; /* 0 once it is reaped */
    uv_signal_t child_ended;
    struct stream stream;
    struct worker_plan plan;
    json_t *last_message;
    int open_handles;
    bool started;
    LIST_ENTRY(worker) link;
};

static void release(struct worker *worker)
{
    if (--worker->open_handles > 0)
        return;
    LIST_REMOVE(worker, link);
    if (worker->started && worker->plan.on_done)
        worker->plan.on_done(worker->plan.owner, worker->last_message);
    json_decref(worker->last_message);
    stream_fini(&worker->stream);
    free(worker);
}

static void on_signal_closed(uv_handle_t *handle)
{
    release(handle->data);
}

static void on_pipe_closed(uv_handle_t *handle)
{
    release(((struct stream *)handle->data)->owner);
}

static void on_child_ended(uv_signal_t *handle, int number)
{
    struct worker *worker = handle->data;
    int status = 0;

    (void)number;
    if (waitpid(worker->pid, &status, WNOHANG) == 0)
        return;
    if (worker->plan.wait_status)
        *worker->plan.wait_status = status;
    worker->pid = 0;
    uv_close((uv_handle_t *)handle, on_signal_closed);
}

static void on_end(struct stream *stream)
{
    uv_close((uv_handle_t *)&stream->pipe, on_pipe_closed);
}

static void on_line(struct stream *stream, const char *line, size_t length)
{
    struct worker *worker = stream->owner;
    json_auto_t *message = line ? json_loadb(line, length, 0, NULL) : NULL;

    if (!json_object_get(message, "method")) {
        json_decref(worker->last_message);
        worker->last_message = json_incref(message);
    } else if (worker->plan.on_notification) {
        worker->plan.on_notification(worker->plan.owner, message);
    }
}

/* In a session of its own, a worker leaves Ctrl-C on a daemon in the foreground for the daemon to pass on. */
static int prepare_worker(const void *fd)
{
    if (setsid() < 0 || dup2(*(const int *)fd, WORKER_FD) < 0 || fcntl(WORKER_FD, F_SETFD, 0) < 0)
        return -1;
    close(STDIN_FILENO);
    return open("/dev/null", O_RDWR) < 0 ? -1 : dup2(STDIN_FILENO, STDOUT_FILENO);
}

/* uv_spawn forks, which stalls the loop for as long as the queue is large. Returns 0 or an errno. */
static int spawn(const struct worker_plan *plan, int fd, pid_t *pid)
{
    return -spawn_start(&(struct spawn){plan->argv[0], plan->argv, plan->env ? plan->env : environ,
                                        plan->cwd ? plan->cwd : "/", SPAWN_SIGNALS_DEFAULT, prepare_worker, &fd},
                        pid);
}

struct worker *worker_start(struct server *server, const struct worker_plan *plan, struct error *err)
{
    struct worker *worker = xcalloc(1, sizeof(*worker));
    struct stream *stream = &worker->stream;
    int ends[2];

    worker->plan = *plan;
    worker->open_handles = 2; /* Both need closing even when the spawn fails. */
    *stream = (struct stream){.most_line_bytes = 256 * MIB, .owner = worker, .on_line = on_line, .on_end = on_end};
    uv_pipe_init(server->loop, &stream->pipe, 0);
    uv_signal_init(server->loop, &worker->child_ended);
    stream->pipe.data = stream;
    worker->child_ended.data = worker;
    LIST_INSERT_HEAD(&server->workers, worker, link);
    uv_signal_start(&worker->child_ended, on_child_ended, SIGCHLD);

    int failure = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? errno : 0;
    if (!failure) {
        failure = spawn(plan, ends[1], &worker->pid);
        close(ends[1]);
        uv_pipe_open(&stream->pipe, ends[0]);
    }
    if (failure) {
        error_set(err, -failure, "cannot start %s in %s: %s", plan->argv[0], plan->cwd, strerror(failure));
        uv_close((uv_handle_t *)&worker->child_ended, on_signal_closed);
        on_end(stream);
        return NULL;
    }
    worker->started = true;
    if (stream_start(stream) < 0)
        on_end(stream);
    return worker;
}

pid_t worker_pid(const struct worker *worker)
{
    return worker->pid;
}

void worker_send(struct worker *worker, json_t *message)
{
    stream_send(&worker->stream, message);
}

void worker_cancel(struct worker *worker)
{
    stream_finish_writing(&worker->stream, NULL);
}

void workers_kill_all(struct server *server)
{
    for (struct worker *worker = LIST_FIRST(&server->workers); worker; worker = LIST_NEXT(worker, link))
        if (worker->pid)
            kill(worker->pid, SIGKILL);
}
