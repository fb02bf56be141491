/* Lines over a libuv pipe, with bounded memory in both directions. */
#pragma once

#include "base/json.h"

#include <uv.h>

/* Embedded in its owner, who sets the callbacks and `owner`, closes `pipe`, and then calls stream_fini. */
struct stream {
    uv_pipe_t pipe;
    struct text input;
    size_t most_line_bytes;
    bool skipping; /* the rest of a line that was too long */
    void *owner;
    /* `line` is NULL for one that was too long. */
    void (*on_line)(struct stream *stream, const char *line, size_t length);
    void (*on_end)(struct stream *stream);
};

int stream_start(struct stream *stream);
void stream_fini(struct stream *stream);
/* Takes the reference to `message`. Fails when the peer has left too much unread. */
int stream_send(struct stream *stream, json_t *message);
/* The same for a whole line, which it frees. */
int stream_send_line(struct stream *stream, char *line);
/* Half-closes once all is written. `then` may be NULL, and is also called if the pipe is closed first. */
int stream_finish_writing(struct stream *stream, void (*then)(struct stream *stream));
