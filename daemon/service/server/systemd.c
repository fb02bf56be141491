#include "server/systemd.h"

#include "base/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FIRST_PASSED_FD = 3 };

static long long take_number(const char *variable)
{
    const char *text = getenv(variable);
    long long number = text ? strtoll(text, NULL, 10) : 0;

    unsetenv(variable);
    return number;
}

void systemd_init(struct systemd *systemd)
{
    const char *address = getenv("NOTIFY_SOCKET");
    bool has_socket = take_number("LISTEN_FDS") >= 1;
    long long watched = take_number("WATCHDOG_PID"), watchdog_us = take_number("WATCHDOG_USEC");

    *systemd =
        (struct systemd){.listen_fd = take_number("LISTEN_PID") == getpid() && has_socket ? FIRST_PASSED_FD : -1};
    if (systemd->listen_fd >= 0)
        fcntl(systemd->listen_fd, F_SETFD, FD_CLOEXEC);
    if (!watched || watched == getpid())
        systemd->watchdog_s = (double)watchdog_us / 1e6;
    if (address && strlen(address) < sizeof(systemd->notify.sun_path)) {
        systemd->notify.sun_family = AF_UNIX;
        memcpy(systemd->notify.sun_path, address, strlen(address));
        systemd->notify_length = offsetof(struct sockaddr_un, sun_path) + strlen(address);
        if (address[0] == '@')
            systemd->notify.sun_path[0] = '\0';
    }
    unsetenv("NOTIFY_SOCKET");
    unsetenv("LISTEN_FDNAMES");
}

void systemd_notify(const struct systemd *systemd, const char *state)
{
    int fd = systemd->notify_length ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;

    if (fd < 0)
        return;
    sendto(fd, state, strlen(state), MSG_NOSIGNAL | MSG_DONTWAIT, (const struct sockaddr *)&systemd->notify,
           (socklen_t)systemd->notify_length);
    close(fd);
}
