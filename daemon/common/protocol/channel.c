#include "protocol/channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

int channel_send(struct channel *channel, json_t *message, struct error *err)
{
    AUTO_FREE char *line = json_line(message);

    json_decref(message);
    for (size_t sent = 0, length = strlen(line); sent < length;) {
        ssize_t count = send(channel->fd, line + sent, length - sent, MSG_NOSIGNAL);

        if (count < 0 && errno != EINTR)
            return error_from_errno(err, "cannot send a message");
        sent += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

void channel_offer(struct channel *channel, json_t *message)
{
    AUTO_FREE char *line = json_line(message);

    json_decref(message);
    send(channel->fd, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT);
}

static int read_more(struct channel *channel, int timeout_ms, struct error *err)
{
    char chunk[16384];
    int ready = poll(&(struct pollfd){.fd = channel->fd, .events = POLLIN}, 1, timeout_ms);

    if (ready == 0)
        return error_set(err, -ETIMEDOUT, "no answer within %d s", timeout_ms / 1000);
    ssize_t got = ready < 0 ? -1 : read(channel->fd, chunk, sizeof(chunk));
    if (got == 0 || (got < 0 && errno == ECONNRESET))
        return error_set(err, -EPIPE, "the connection was closed");
    if (got < 0)
        return error_from_errno(err, "cannot read a message");
    text_add(&channel->input, chunk, (size_t)got);
    return 0;
}

char *channel_receive_line(struct channel *channel, int timeout_ms, struct error *err)
{
    struct text *input = &channel->input;
    const char *end;

    for (size_t searched = 0; !(end = memchr(text_string(input) + searched, '\n', input->length - searched));) {
        searched = input->length;
        if (read_more(channel, timeout_ms, err) < 0)
            return NULL;
    }
    size_t length = (size_t)(end - input->data);
    char *line = xstrndup(input->data, length);
    text_drop_front(input, length + 1);
    return line;
}

json_t *channel_receive(struct channel *channel, int timeout_ms, struct error *err)
{
    AUTO_FREE char *line = channel_receive_line(channel, timeout_ms, err);
    json_error_t problem;
    json_t *message = line ? json_loads(line, 0, &problem) : NULL;

    if (line && !message)
        error_set(err, -EPROTO, "a message was not JSON: %s", problem.text);
    return message;
}

void channel_close(struct channel *channel)
{
    if (channel->fd >= 0)
        close(channel->fd);
    channel->fd = -1;
    text_fini(&channel->input);
}
