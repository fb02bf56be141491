#include "server/connection.h"

#include "protocol/rpc.h"
#include "server/ids.h"
#include "server/stream.h"

#include <stdarg.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_CONNECTIONS = 8192, MOST_IN_BATCH = 1000, REQUEST_OVERHEAD_BYTES = 4096 };
#define MOST_REQUEST_BYTES (128 * MIB) /* of all unanswered requests together */

struct connection {
    struct stream stream;
    struct server *server;
    pid_t pid;
    bool done_asking, closed;
    LIST_HEAD(, request) requests;
    void *lease;
    void (*release)(void *lease);
    LIST_ENTRY(connection) link;
};

/* The answers to an array of requests, sent together. */
struct batch {
    json_t *answers;
    size_t open;
};

static method_finder *find_method;

static void cancel(struct request *request)
{
    void (*on_cancel)(struct request *) = request->on_cancel;

    request->on_cancel = NULL;
    if (on_cancel)
        on_cancel(request);
}

static void on_closed(uv_handle_t *handle)
{
    struct connection *connection = ((struct stream *)handle->data)->owner;

    for (struct request *request; (request = LIST_FIRST(&connection->requests));) {
        LIST_REMOVE(request, link);
        request->connection = NULL;
        cancel(request);
    }
    if (connection->release)
        connection->release(connection->lease);
    LIST_REMOVE(connection, link);
    connection->server->connection_count--;
    stream_fini(&connection->stream);
    free(connection);
}

/* The rest happens in on_closed, so that no caller finds its request gone from under it. */
static void close_connection(struct connection *connection)
{
    int fd;

    if (connection->closed)
        return;
    connection->closed = true;
    if (connection->done_asking && uv_fileno((uv_handle_t *)&connection->stream.pipe, &fd) == 0)
        epoll_ctl(connection->server->hangup_fd, EPOLL_CTL_DEL, fd, NULL);
    uv_close((uv_handle_t *)&connection->stream.pipe, on_closed);
}

static void on_flushed(struct stream *stream)
{
    close_connection(stream->owner);
}

static void close_if_finished(struct connection *connection)
{
    if (connection->done_asking && !connection->closed && LIST_EMPTY(&connection->requests) &&
        stream_finish_writing(&connection->stream, on_flushed) < 0)
        close_connection(connection);
}

static void send_message(struct connection *connection, json_t *message)
{
    char *line = connection && !connection->closed ? json_line(message) : NULL;

    json_decref(message);
    if (!line)
        return;
    ids_unquote(line);
    if (stream_send_line(&connection->stream, line) < 0)
        close_connection(connection);
}

static void release_batch(struct connection *connection, struct batch *batch)
{
    if (--batch->open > 0)
        return;
    if (json_array_size(batch->answers))
        send_message(connection, json_incref(batch->answers));
    json_decref(batch->answers);
    free(batch);
}

/* `answer` is NULL for a notification. */
static void deliver(struct connection *connection, struct batch *batch, json_t *answer)
{
    if (answer && batch)
        json_array_append_new(batch->answers, answer);
    else if (answer)
        send_message(connection, answer);
    if (batch)
        release_batch(connection, batch);
}

void request_answer(struct request *request, json_t *result, const struct error *err)
{
    deliver(request->connection, request->batch,
            request->id ? rpc_answer(request->id, json_incref(result), err) : NULL);
    if (request->connection) {
        LIST_REMOVE(request, link);
        close_if_finished(request->connection);
    }
    request->server->request_bytes -= request->bytes;
    json_decref(result);
    json_decref(request->id);
    json_decref(request->params);
    free(request);
}

void request_refuse(struct request *request, int code, const char *format, ...)
{
    struct error err = {.code = code};
    va_list args;

    va_start(args, format);
    vsnprintf(err.message, sizeof(err.message), format, args);
    va_end(args);
    request_answer(request, NULL, &err);
}

void request_answer_from_archive(void *data, json_t *result, const struct error *err)
{
    request_answer(data, json_incref(result), err);
}

void connection_notify(struct connection *connection, const char *name, json_t *params)
{
    send_message(connection, rpc_notification(name, params));
}

void request_notify(struct request *request, const char *name, json_t *params)
{
    connection_notify(request->connection, name, params);
}

static int cancel_requests(struct connection *connection, const json_t *id)
{
    int count = 0;

    /* Cancelling one may end others, so the walk starts over each time. */
    for (struct request *request = LIST_FIRST(&connection->requests); request;) {
        if (request->on_cancel && (!id || json_equal(id, request->id))) {
            cancel(request);
            count++;
            request = LIST_FIRST(&connection->requests);
        } else {
            request = LIST_NEXT(request, link);
        }
    }
    return count;
}

int request_cancel_siblings(struct request *request, const json_t *id)
{
    return cancel_requests(request->connection, id);
}

void request_set_lease(struct request *request, void *data, void (*release)(void *data))
{
    request->connection->lease = data;
    request->connection->release = release;
}

void *request_lease(const struct request *request)
{
    return request->connection->lease;
}

static void dispatch(struct connection *connection, struct batch *batch, const json_t *message, size_t length)
{
    json_t *id = json_object_get(message, "id"), *params = json_get_present(message, "params");
    const char *name = json_get_string(message, "method");
    bool usable_id = !id || json_is_string(id) || json_is_number(id) || json_is_null(id);

    if (!name || !usable_id || !equals(json_get_string(message, "jsonrpc"), "2.0")) {
        deliver(connection, batch,
                rpc_error(usable_id ? id : NULL, RPC_INVALID_REQUEST,
                          "a request is an object with \"jsonrpc\": \"2.0\", a \"method\", and a string or number "
                          "as \"id\""));
        return;
    }
    struct request *request = xcalloc(1, sizeof(*request));
    *request = (struct request){
        .server = connection->server,
        .method = name,
        .bytes = length + REQUEST_OVERHEAD_BYTES,
        .params = json_is_object(params) ? json_incref(params) : json_object(),
        .client_pid = connection->pid,
        .connection = connection,
        .batch = batch,
        .id = json_incref(id),
    };
    LIST_INSERT_HEAD(&connection->requests, request, link);
    connection->server->request_bytes += request->bytes;
    method *handle = find_method(name);
    if (!handle)
        request_refuse(request, RPC_UNKNOWN_METHOD, "unknown method '%.100s'; the manual's socket page lists them",
                       name);
    else if (params && !json_is_object(params) && !(json_is_array(params) && !json_array_size(params)))
        request_refuse(request, RPC_BAD_PARAMS, "params must be an object of named values");
    else if (connection->server->stopping && !starts_with(name, "keeper."))
        request_refuse(request, RPC_BUSY, "the daemon is stopping");
    else if (connection->server->request_bytes > MOST_REQUEST_BYTES && !starts_with(name, "keeper.") &&
             !among(name, "status cancel stop"))
        request_refuse(request, RPC_BUSY, "%s of requests are unanswered; try again when some have ended",
                       units_size(MOST_REQUEST_BYTES).text);
    else
        handle(request);
}

static void on_line(struct stream *stream, const char *line, size_t length)
{
    struct connection *connection = stream->owner;
    AUTO_TEXT struct text quoted = {0};
    json_error_t problem;

    if (line && strspn(line, " \t\r") == length)
        return;
    if (line)
        ids_quote(line, length, &quoted);
    json_auto_t *message = quoted.length ? json_loadb(quoted.data, quoted.length, JSON_DECODE_ANY, NULL) : NULL;
    if (line && !message)
        message = json_loadb(line, length, JSON_DECODE_ANY, &problem);
    size_t count = json_array_size(message);
    if (!line || count > MOST_IN_BATCH) {
        AUTO_FREE char *reason =
            xformat("a message may hold at most %s and %d requests, and less while other clients send large ones",
                    units_size(RPC_MOST_MESSAGE_BYTES).text, MOST_IN_BATCH);

        send_message(connection, rpc_error(NULL, RPC_INVALID_REQUEST, reason));
    } else if (!message) {
        AUTO_FREE char *reason =
            xformat("not JSON: %s, at byte %d; send one message a line", problem.text, problem.position);

        send_message(connection, rpc_error(NULL, RPC_PARSE_ERROR, reason));
    } else if (count) {
        struct batch *batch = xcalloc(1, sizeof(*batch));

        *batch = (struct batch){json_array(), count + 1}; /* The extra count keeps it alive through this loop. */
        /* NOLINTBEGIN(clang-analyzer-unix.Malloc): it doesn't follow the count */
        for (size_t i = 0; i < count; i++)
            dispatch(connection, batch, json_array_get(message, i), length / count);
        release_batch(connection, batch);
        /* NOLINTEND(clang-analyzer-unix.Malloc) */
    } else {
        dispatch(connection, NULL, message, length);
    }
}

/*
 * A client that half-closes still wants its answers; only a full hang-up cancels. libuv reports both as the end of
 * input, so we tell them apart with an epoll set that asks for no events, and so reports hang-ups alone.
 */
static void on_end(struct stream *stream)
{
    struct connection *connection = stream->owner;
    int fd;

    if (connection->closed || uv_fileno((uv_handle_t *)&stream->pipe, &fd) < 0)
        return;
    connection->done_asking = true;
    epoll_ctl(connection->server->hangup_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){.data.ptr = connection});
    close_if_finished(connection);
}

static void on_hangup(uv_poll_t *poll, int status, int events)
{
    struct server *server = poll->data;
    struct epoll_event event;

    (void)status, (void)events;
    while (epoll_wait(server->hangup_fd, &event, 1, 0) == 1)
        close_connection(event.data.ptr);
}

static void on_connection(uv_stream_t *listener, int status)
{
    struct server *server = listener->data;
    int fd;

    if (status < 0)
        return;
    struct connection *connection = xcalloc(1, sizeof(*connection));
    struct stream *stream = &connection->stream;
    connection->server = server;
    *stream = (struct stream){
        .most_line_bytes = RPC_MOST_MESSAGE_BYTES, .owner = connection, .on_line = on_line, .on_end = on_end};
    LIST_INSERT_HEAD(&server->connections, connection, link);
    server->connection_count++;
    uv_pipe_init(server->loop, &stream->pipe, 0);
    stream->pipe.data = stream;
    bool usable = uv_accept(listener, (uv_stream_t *)&stream->pipe) == 0 &&
                  uv_fileno((uv_handle_t *)&stream->pipe, &fd) == 0 && home_peer(fd).uid == geteuid();
    connection->pid = usable ? home_peer(fd).pid : 0;
    if (usable && server->connection_count > MOST_CONNECTIONS)
        send_message(connection, rpc_error(NULL, RPC_BUSY, "the daemon has too many clients; try again later"));
    if (!usable || server->connection_count > MOST_CONNECTIONS || stream_start(stream) < 0)
        close_connection(connection);
}

int connections_init(struct server *server, method_finder *find, struct error *err)
{
    find_method = find;
    server->hangup_fd = epoll_create1(EPOLL_CLOEXEC);
    int rc = server->hangup_fd < 0 ? -errno : uv_poll_init(server->loop, &server->hangups, server->hangup_fd);
    if (rc < 0)
        return error_set(err, rc, "cannot watch for clients: %s", strerror(-rc));
    server->hangups.data = server;
    return uv_poll_start(&server->hangups, UV_READABLE, on_hangup);
}

static void on_listener_closed(uv_handle_t *listener)
{
    free(listener);
}

static void close_listener(struct server *server)
{
    if (server->listener)
        uv_close((uv_handle_t *)server->listener, on_listener_closed);
    server->listener = NULL;
}

int connections_listen(struct server *server, int fd)
{
    close_listener(server);
    server->listener = xcalloc(1, sizeof(*server->listener));
    uv_pipe_init(server->loop, server->listener, 0);
    server->listener->data = server;
    int rc = uv_pipe_open(server->listener, fd);
    return rc < 0 ? rc : uv_listen((uv_stream_t *)server->listener, SOMAXCONN, on_connection);
}

void connections_stop(struct server *server)
{
    close_listener(server);
    for (struct connection *connection = LIST_FIRST(&server->connections); connection;
         connection = LIST_NEXT(connection, link))
        cancel_requests(connection, NULL);
}

void connections_close_all(struct server *server)
{
    for (struct connection *connection = LIST_FIRST(&server->connections); connection;
         connection = LIST_NEXT(connection, link))
        close_connection(connection);
    uv_close((uv_handle_t *)&server->hangups, NULL);
    close(server->hangup_fd);
}
