/* The two small protocols of sd_listen_fds(3) and sd_notify(3); libsystemd can't be linked statically. */
#pragma once

#include <sys/un.h>

/* All zero but `listen_fd` when systemd didn't start us. */
struct systemd {
    int listen_fd; /* or -1 */
    double watchdog_s;
    struct sockaddr_un notify;
    size_t notify_length;
};

/* Also removes the variables, so that jobs don't inherit them. */
void systemd_init(struct systemd *systemd);
void systemd_notify(const struct systemd *systemd, const char *state);
