#include "wire.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { SEND_BUFFER_BYTES = 4 << 20 };

static int fd = -1;
static atomic_bool is_open;
static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;

/* A forked child can't use its parent's GPU, and must not speak on its parent's socket. */
static void leave_to_parent(void)
{
    is_open = false;
    close(fd);
    fd = -1;
}

bool wire_open(void)
{
    const char *name = getenv(WIRE_SOCKET_VARIABLE);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct ucred peer;

    if (!name || strlen(name) >= sizeof(address.sun_path) - 1)
        return false;
    memcpy(address.sun_path + 1, name, strlen(name));
    fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    if (connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) < 0 || peer.uid != geteuid()) {
        close(fd);
        return false;
    }
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    pthread_atfork(NULL, NULL, leave_to_parent);
    is_open = true;
    return true;
}

bool wire_is_open(void)
{
    return is_open;
}

static void send_all(const char *bytes, size_t length)
{
    while (length && is_open) {
        ssize_t sent = send(fd, bytes, length, MSG_NOSIGNAL);

        if (sent > 0) {
            bytes += sent;
            length -= (size_t)sent;
        } else if (errno != EINTR) {
            is_open = false;
        }
    }
}

void wire_send_parts(enum wire_kind kind, uint64_t value, const void *first, size_t first_length,
                     const void *second, size_t second_length)
{
    struct wire_header header = {kind, value, first_length + second_length};

    if (!is_open)
        return;
    pthread_mutex_lock(&sending);
    send_all((const char *)&header, sizeof(header));
    send_all(first, first_length);
    send_all(second, second_length);
    pthread_mutex_unlock(&sending);
}

void wire_send(enum wire_kind kind, uint64_t value, const void *bytes, size_t length)
{
    wire_send_parts(kind, value, bytes, length, NULL, 0);
}

void wire_complain(const char *format, ...)
{
    char text[600];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    wire_send(WIRE_TROUBLE, 0, text, strlen(text));
}

static bool receive_all(char *bytes, size_t length)
{
    while (length && is_open) {
        ssize_t got = recv(fd, bytes, length, 0);

        if (got > 0) {
            bytes += got;
            length -= (size_t)got;
        } else if (got == 0 || errno != EINTR) {
            is_open = false;
        }
    }
    return !length;
}

void *wire_receive(struct wire_header *header)
{
    char *bytes =
        receive_all((char *)header, sizeof(*header)) ? calloc(header->length + sizeof(uint64_t), 1) : NULL;

    if (bytes && receive_all(bytes, header->length))
        return bytes;
    free(bytes);
    is_open = false;
    shutdown(fd, SHUT_RDWR);
    return NULL;
}
