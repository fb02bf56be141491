#include "protocol/jit_wire.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union jit_streams {
    struct cmsghdr header;
    char room[CMSG_SPACE(2 * sizeof(int))];
};

void jit_fini(struct jit_message *message)
{
    free(message->data);
    *message = (struct jit_message){0};
}

/* Gives `length` more bytes at the end, or NULL. */
static char *extend(struct jit_message *message, size_t length)
{
    message->is_broken |= length > SIZE_MAX / 4 - message->length;
    if (!message->is_broken && (!message->data || message->length + length > message->capacity)) {
        size_t capacity = 2 * message->length + length + 1;
        char *data = realloc(message->data, capacity);

        message->is_broken = !data;
        message->capacity = data ? capacity : message->capacity;
        message->data = data ? data : message->data;
    }
    if (message->is_broken)
        return NULL;
    message->length += length;
    return message->data + message->length - length;
}

static size_t field_size(uint64_t length)
{
    return sizeof(struct jit_field) + (length / 8 + 1) * 8;
}

struct jit_field *jit_add(struct jit_message *message, enum jit_tag tag, int number, const void *bytes,
                          size_t length)
{
    message->is_broken |= length > SIZE_MAX / 4;
    struct jit_field *field = (struct jit_field *)extend(message, field_size(length));

    if (!field)
        return NULL;
    memset(field, 0, field_size(length));
    *field = (struct jit_field){tag, number, length};
    if (bytes)
        memcpy(field->bytes, bytes, length);
    return field;
}

void jit_add_string(struct jit_message *message, enum jit_tag tag, const char *string)
{
    if (string)
        jit_add(message, tag, 0, string, strlen(string));
}

void jit_add_all(struct jit_message *message, const struct jit_message *more)
{
    char *end = extend(message, more->length);

    message->is_broken |= more->is_broken;
    if (end && more->length)
        memcpy(end, more->data, more->length);
}

const struct jit_field *jit_next(const struct jit_message *message, const struct jit_field *field, enum jit_tag tag)
{
    size_t at = field ? (size_t)((const char *)field - message->data) + field_size(field->length) : 0;

    for (; at + sizeof(*field) <= message->length; at += field_size(field->length)) {
        field = (const struct jit_field *)(message->data + at);
        if (field->length >= message->length || at + field_size(field->length) > message->length)
            return NULL;
        if (field->tag == tag)
            return field;
    }
    return NULL;
}

const struct jit_field *jit_find(const struct jit_message *message, enum jit_tag tag)
{
    return jit_next(message, NULL, tag);
}

const char *jit_string(const struct jit_message *message, enum jit_tag tag)
{
    const struct jit_field *field = jit_find(message, tag);

    return field ? field->bytes : NULL;
}

bool jit_field_holds(const struct jit_field *field, const char *bytes, size_t length)
{
    return bytes && field->length == length && memcmp(field->bytes, bytes, length) == 0;
}

static bool transfer(int fd, char *bytes, size_t length, bool sends)
{
    while (length) {
        ssize_t moved = sends ? send(fd, bytes, length, MSG_NOSIGNAL) : recv(fd, bytes, length, 0);

        if (moved == 0 || (moved < 0 && errno != EINTR))
            return false;
        bytes += moved > 0 ? moved : 0;
        length -= moved > 0 ? (size_t)moved : 0;
    }
    return true;
}

static bool send_with(int fd, const struct jit_message *message, union jit_streams *streams)
{
    uint64_t length = message->length;
    struct msghdr head = {.msg_iov = &(struct iovec){&length, sizeof(length)},
                          .msg_iovlen = 1,
                          .msg_control = streams,
                          .msg_controllen = streams ? sizeof(*streams) : 0};

    return !message->is_broken && TEMP_FAILURE_RETRY(sendmsg(fd, &head, MSG_NOSIGNAL)) == sizeof(length) &&
           transfer(fd, message->data, message->length, true);
}

bool jit_send_reply(int fd, const struct jit_message *reply)
{
    return send_with(fd, reply, NULL);
}

bool jit_send_request(int fd, const struct jit_message *request)
{
    const int own[] = {STDOUT_FILENO, STDERR_FILENO};
    union jit_streams streams = {0};

    streams.header.cmsg_len = CMSG_LEN(sizeof(own));
    streams.header.cmsg_level = SOL_SOCKET;
    streams.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&streams.header), own, sizeof(own));
    return send_with(fd, request, fcntl(own[0], F_GETFD) < 0 || fcntl(own[1], F_GETFD) < 0 ? NULL : &streams);
}

bool jit_receive(int fd, struct jit_message *message)
{
    uint64_t length = 0;
    union jit_streams streams = {0};
    struct msghdr head = {.msg_iov = &(struct iovec){&length, sizeof(length)},
                          .msg_iovlen = 1,
                          .msg_control = &streams,
                          .msg_controllen = sizeof(streams)};
    int given[2];

    jit_fini(message);
    if (TEMP_FAILURE_RETRY(recvmsg(fd, &head, MSG_WAITALL)) != sizeof(length))
        return false;
    memcpy(given, CMSG_DATA(&streams.header), sizeof(given));
    for (int i = 0; i < 2 && streams.header.cmsg_len == CMSG_LEN(sizeof(given)); i++) {
        dup2(given[i], STDOUT_FILENO + i);
        close(given[i]);
    }
    if (extend(message, length) && transfer(fd, message->data, length, false))
        return true;
    jit_fini(message);
    return false;
}

void jit_drop_streams(void)
{
    dup2(STDIN_FILENO, STDOUT_FILENO);
    dup2(STDIN_FILENO, STDERR_FILENO);
}
