/* JSON messages, one a line, over a blocking socket. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#define CHANNEL_FOREVER (-1)
/* Where a process that the daemon has started finds its channel to it. */
#define WORKER_FD 3

/* Owns `fd`, which is -1 when closed. */
struct channel {
    int fd;
    struct text input;
};

/* Takes the reference to `message`. */
int channel_send(struct channel *channel, json_t *message, struct error *err);
/* The same for a short message that may as well be lost, and so never waits. */
void channel_offer(struct channel *channel, json_t *message);
/* Gives a new reference, or NULL with -EPIPE at the end, -ETIMEDOUT after `timeout_ms`, or -EINTR. */
json_t *channel_receive(struct channel *channel, int timeout_ms, struct error *err);
/* The same for a line of anything, without its newline. The caller frees it. */
char *channel_receive_line(struct channel *channel, int timeout_ms, struct error *err);
/* Closing twice is harmless. */
void channel_close(struct channel *channel);
