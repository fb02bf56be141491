#include "server/stream.h"

#include "base/units.h"

#include <string.h>

/*
 * A stream may hold MOST_UNREAD_BYTES for its peer. Once all streams together hold MOST_HELD_BYTES, each may hold
 * only LEAST_SHARE_BYTES.
 */
#define MOST_UNREAD_BYTES (32 * MIB)
#define MOST_HELD_BYTES (128 * MIB)
#define LEAST_SHARE_BYTES (16 * KIB)

static size_t all_input_bytes, all_output_bytes;

struct write {
    uv_write_t request;
    char *line;
    size_t length;
};

struct shutdown {
    uv_shutdown_t request;
    void (*then)(struct stream *stream);
};

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    static char chunk[65536]; /* Each read is consumed before the next. */

    (void)handle, (void)suggested;
    *buffer = uv_buf_init(chunk, sizeof(chunk));
}

void stream_fini(struct stream *stream)
{
    all_input_bytes -= stream->input.length;
    text_fini(&stream->input);
}

static void take_piece(struct stream *stream, const char *piece, size_t length, bool ends_line)
{
    bool crowded = all_input_bytes - stream->input.length > MOST_HELD_BYTES && !ends_line;

    if (!stream->skipping &&
        stream->input.length + length > (crowded ? LEAST_SHARE_BYTES : stream->most_line_bytes)) {
        stream->skipping = true;
        stream_fini(stream);
        stream->on_line(stream, NULL, 0);
    }
    if (!stream->skipping) {
        text_add(&stream->input, piece, length);
        all_input_bytes += length;
    }
    if (!ends_line)
        return;
    if (stream->input.length)
        stream->on_line(stream, stream->input.data, stream->input.length);
    stream_fini(stream);
    stream->skipping = false;
}

static void on_read(uv_stream_t *pipe, ssize_t got, const uv_buf_t *buffer)
{
    struct stream *stream = pipe->data;

    if (got < 0) {
        uv_read_stop(pipe);
        take_piece(stream, "", 0, true);
        stream->on_end(stream);
        return;
    }
    for (const char *at = buffer->base, *end = at + got; at < end && !uv_is_closing((uv_handle_t *)pipe);) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));

        take_piece(stream, at, (size_t)((newline ? newline : end) - at), newline);
        at = newline ? newline + 1 : end;
    }
}

int stream_start(struct stream *stream)
{
    stream->pipe.data = stream;
    return uv_read_start((uv_stream_t *)&stream->pipe, on_allocate, on_read);
}

static void on_written(uv_write_t *request, int status)
{
    struct write *write = (struct write *)request;

    (void)status;
    all_output_bytes -= write->length;
    free(write->line);
    free(write);
}

int stream_send(struct stream *stream, json_t *message)
{
    char *line = json_line(message);

    json_decref(message);
    return stream_send_line(stream, line);
}

int stream_send_line(struct stream *stream, char *line)
{
    uv_stream_t *pipe = (uv_stream_t *)&stream->pipe;
    size_t most_unread = all_output_bytes > MOST_HELD_BYTES ? LEAST_SHARE_BYTES : MOST_UNREAD_BYTES;
    struct write *write = xcalloc(1, sizeof(*write));

    write->line = line;
    write->length = strlen(write->line);
    all_output_bytes += write->length;
    uv_buf_t buffer = uv_buf_init(write->line, (unsigned)write->length);
    int rc = uv_stream_get_write_queue_size(pipe) > most_unread
                 ? UV_ENOBUFS
                 : uv_write(&write->request, pipe, &buffer, 1, on_written);
    if (rc < 0)
        on_written(&write->request, rc);
    return rc;
}

static void on_shutdown(uv_shutdown_t *request, int status)
{
    struct shutdown *shutdown = (struct shutdown *)request;

    (void)status;
    if (shutdown->then)
        shutdown->then(request->handle->data);
    free(shutdown);
}

int stream_finish_writing(struct stream *stream, void (*then)(struct stream *stream))
{
    struct shutdown *shutdown = xcalloc(1, sizeof(*shutdown));

    shutdown->then = then;
    int rc = uv_shutdown(&shutdown->request, (uv_stream_t *)&stream->pipe, on_shutdown);
    if (rc < 0)
        free(shutdown);
    return rc;
}
