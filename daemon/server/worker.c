#include "server/worker.h"

#include "base/units.h"

#include <unistd.h>

struct worker {
    uv_process_t process;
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

static void on_process_closed(uv_handle_t *handle)
{
    release(handle->data);
}

static void on_pipe_closed(uv_handle_t *handle)
{
    release(((struct stream *)handle->data)->owner);
}

static void on_exit_status(uv_process_t *process, int64_t status, int signal)
{
    (void)status, (void)signal;
    uv_close((uv_handle_t *)process, on_process_closed);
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

struct worker *worker_start(struct server *server, const struct worker_plan *plan, struct error *err)
{
    struct worker *worker = xcalloc(1, sizeof(*worker));
    struct stream *stream = &worker->stream;

    worker->plan = *plan;
    worker->open_handles = 2; /* Both need closing even when the spawn fails. */
    worker->process.data = worker;
    *stream = (struct stream){.most_line_bytes = 256 * MIB, .owner = worker, .on_line = on_line, .on_end = on_end};
    uv_pipe_init(server->loop, &stream->pipe, 0);
    stream->pipe.data = stream;
    LIST_INSERT_HEAD(&server->workers, worker, link);

    uv_stdio_container_t descriptors[WORKER_FD + 1] = {
        [STDERR_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        [WORKER_FD] = {.flags = UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE,
                       .data.stream = (uv_stream_t *)&stream->pipe},
    };
    uv_process_options_t options = {
        .exit_cb = on_exit_status,
        .file = plan->argv[0],
        .args = plan->argv,
        .env = plan->env,
        .cwd = plan->cwd,
        .flags = UV_PROCESS_DETACHED, /* Ctrl-C on a daemon in the foreground is for the daemon to pass on. */
        .stdio = descriptors,
        .stdio_count = COUNT(descriptors),
    };
    int rc = uv_spawn(server->loop, &worker->process, &options);
    if (rc < 0) {
        error_set(err, rc, "cannot start %s in %s: %s", plan->argv[0], plan->cwd, uv_strerror(rc));
        uv_close((uv_handle_t *)&worker->process, on_process_closed);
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
    return uv_process_get_pid(&worker->process);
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
        if (!uv_is_closing((uv_handle_t *)&worker->process))
            uv_process_kill(&worker->process, SIGKILL);
}
