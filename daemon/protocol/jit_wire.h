/*
 * What the preloaded library, a JIT keeper and its child say to each other. A request is one call of NVRTC or
 * nvJitLink with all that it depends on. The reply is all that the caller can ask afterwards, or empty for "make
 * the call yourself". The library may use nothing but glibc, so this is all in the header, and never ends a
 * process.
 */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Set by `exec`: the path of ptxwatchd, and of a file that lists the objects that compiled out of our sight. */
#define JIT_KEEPER_VARIABLE "PTXWATCH_JIT_KEEPER"
#define JIT_UNSEEN_VARIABLE "PTXWATCH_JIT_UNSEEN"
/* The keeper's option. Its number changes with the tags, since a program may outlive an upgrade. */
#define JIT_KEEPER_OPTION "--jit-keeper-1"
enum { JIT_KEEPER_FD = 3 };

enum jit_call { JIT_COMPILE, JIT_LINK_ADD, JIT_LINK_COMPLETE };

enum jit_tag {
    JIT_CALL, /* number: the jit_call; bytes: the path of the caller's library */
    JIT_FOLDER,
    JIT_VARIABLE,
    JIT_OPTION,
    JIT_NAME,       /* missing for NULL */
    JIT_SOURCE,     /* number: a link input's type */
    JIT_INPUT_FILE, /* likewise */
    JIT_HEADER_NAME,
    JIT_HEADER,
    JIT_EXPRESSION,
    JIT_PCH_HEAP, /* only of a compile that has to do with a PCH. number: how often the size_t in bytes was set */
    JIT_COST,     /* for the keeper */
    JIT_STOPPED,  /* the job didn't end by itself, and the status and the log are ours */

    /* From here on, the number is the status that a call gave. */
    JIT_STATUS,
    JIT_LOWERED, /* bytes: an expression, a NUL and its name */
    JIT_UNKNOWN_EXPRESSION,
    JIT_LATE_EXPRESSION,
    JIT_PCH_STATUS,
    JIT_PCH_REQUIRED,
    JIT_LOG, /* the first of the outputs */
    JIT_INFO_LOG,
    JIT_PTX,
    JIT_CUBIN,
    JIT_LTOIR,
    JIT_NVVM,
    JIT_OPTIX_IR,
    JIT_TILE_IR,
};

/* Each output has two calls: this name, and the same with "Size". */
#define JIT_NVRTC_OUTPUTS(X) \
    X(nvrtcGetProgramLog, JIT_LOG) \
    X(nvrtcGetPTX, JIT_PTX) \
    X(nvrtcGetCUBIN, JIT_CUBIN) \
    X(nvrtcGetLTOIR, JIT_LTOIR) \
    X(nvrtcGetNVVM, JIT_NVVM) \
    X(nvrtcGetOptiXIR, JIT_OPTIX_IR) \
    X(nvrtcGetTileIR, JIT_TILE_IR)
#define JIT_LINK_OUTPUTS(X) \
    X(nvJitLinkGetErrorLog, JIT_LOG) \
    X(nvJitLinkGetInfoLog, JIT_INFO_LOG) \
    X(nvJitLinkGetLinkedPtx, JIT_PTX) \
    X(nvJitLinkGetLinkedCubin, JIT_CUBIN) \
    X(nvJitLinkGetLinkedLTOIR, JIT_LTOIR)

/* The bytes are followed by a NUL, and padding. */
struct jit_field {
    uint32_t tag;
    int32_t number;
    uint64_t length;
    char bytes[];
};

/* Empty when zeroed. Owns `data`. Once memory has run out it is broken, and can't be sent. */
struct jit_message {
    char *data;
    size_t length, capacity;
    bool is_broken;
};

static inline void jit_fini(struct jit_message *message)
{
    free(message->data);
    *message = (struct jit_message){0};
}

#define AUTO_JIT __attribute__((cleanup(jit_fini)))

/* Gives `length` more bytes at the end, or NULL. */
static inline char *jit_extend(struct jit_message *message, size_t length)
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

static inline size_t jit_field_size(uint64_t length)
{
    return sizeof(struct jit_field) + (length / 8 + 1) * 8;
}

/* NULL `bytes` leaves zeros for the caller to fill in. The field moves when the next is added; NULL if broken. */
static inline struct jit_field *jit_add(struct jit_message *message, enum jit_tag tag, int number,
                                        const void *bytes, size_t length)
{
    message->is_broken |= length > SIZE_MAX / 4;
    struct jit_field *field = (struct jit_field *)jit_extend(message, jit_field_size(length));

    if (!field)
        return NULL;
    memset(field, 0, jit_field_size(length));
    *field = (struct jit_field){tag, number, length};
    if (bytes)
        memcpy(field->bytes, bytes, length);
    return field;
}

/* Adds nothing for NULL. */
static inline void jit_add_string(struct jit_message *message, enum jit_tag tag, const char *string)
{
    if (string)
        jit_add(message, tag, 0, string, strlen(string));
}

static inline void jit_add_all(struct jit_message *message, const struct jit_message *more)
{
    char *end = jit_extend(message, more->length);

    message->is_broken |= more->is_broken;
    if (end && more->length)
        memcpy(end, more->data, more->length);
}

/* The first field with the tag that comes after `field`, or with NULL the first of all. NULL if there is none. */
static inline const struct jit_field *jit_next(const struct jit_message *message, const struct jit_field *field,
                                               enum jit_tag tag)
{
    size_t at = field ? (size_t)((const char *)field - message->data) + jit_field_size(field->length) : 0;

    for (; at + sizeof(*field) <= message->length; at += jit_field_size(field->length)) {
        field = (const struct jit_field *)(message->data + at);
        if (field->length >= message->length || at + jit_field_size(field->length) > message->length)
            return NULL;
        if (field->tag == tag)
            return field;
    }
    return NULL;
}

static inline const struct jit_field *jit_find(const struct jit_message *message, enum jit_tag tag)
{
    return jit_next(message, NULL, tag);
}

static inline const char *jit_string(const struct jit_message *message, enum jit_tag tag)
{
    const struct jit_field *field = jit_find(message, tag);

    return field ? field->bytes : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define JIT_EACH(field, message, tag) \
    for (const struct jit_field *field = jit_find(message, tag); field; field = jit_next(message, field, tag))
/* NOLINTEND(bugprone-macro-parentheses) */

union jit_streams {
    struct cmsghdr header;
    char room[CMSG_SPACE(2 * sizeof(int))];
};

static inline bool jit_transfer(int fd, char *bytes, size_t length, bool sends)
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

static inline bool jit_send_with(int fd, const struct jit_message *message, union jit_streams *streams)
{
    uint64_t length = message->length;
    struct msghdr head = {.msg_iov = &(struct iovec){&length, sizeof(length)},
                          .msg_iovlen = 1,
                          .msg_control = streams,
                          .msg_controllen = streams ? sizeof(*streams) : 0};

    return !message->is_broken && TEMP_FAILURE_RETRY(sendmsg(fd, &head, MSG_NOSIGNAL)) == sizeof(length) &&
           jit_transfer(fd, message->data, message->length, true);
}

static inline bool jit_send_reply(int fd, const struct jit_message *reply)
{
    return jit_send_with(fd, reply, NULL);
}

/* The sender's stdout and stderr go with a request, since some options make the compiler print. */
static inline bool jit_send_request(int fd, const struct jit_message *request)
{
    const int own[] = {STDOUT_FILENO, STDERR_FILENO};
    union jit_streams streams = {0};

    streams.header.cmsg_len = CMSG_LEN(sizeof(own));
    streams.header.cmsg_level = SOL_SOCKET;
    streams.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&streams.header), own, sizeof(own));
    return jit_send_with(fd, request, fcntl(own[0], F_GETFD) < 0 || fcntl(own[1], F_GETFD) < 0 ? NULL : &streams);
}

/* Replaces the message. Streams that come with it become this process's own. False at the end, or on failure. */
static inline bool jit_receive(int fd, struct jit_message *message)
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
    if (jit_extend(message, length) && jit_transfer(fd, message->data, length, false))
        return true;
    jit_fini(message);
    return false;
}

/* After a request, so that a pipe ends when the program closes it. Our stdin is /dev/null. */
static inline void jit_drop_streams(void)
{
    dup2(STDIN_FILENO, STDOUT_FILENO);
    dup2(STDIN_FILENO, STDERR_FILENO);
}
