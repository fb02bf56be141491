/* Watches the daemon's own files, and mends those that are deleted, moved or replaced under it. */
#pragma once

#include "base/error.h"
#include "base/files.h"
#include "server/server.h"

/* Embedded in the daemon. */
struct upkeep {
    struct server *server;
    const char *lock_path; /* borrowed */
    struct file_id lock, socket, log;
    bool owns_socket; /* rather than systemd */
    uv_fs_event_t runtime_watch, state_watch;
    uv_timer_t mend_timer, quiet_timer;
};

/* Listens on `listen_fd`, or on a new socket when that is -1, and begins to watch. The lock must be held. */
int upkeep_start(struct upkeep *upkeep, struct server *server, const char *lock_path, int listen_fd,
                 struct error *err);
/* Closes the handles, and removes the socket's file if it and the lock are still ours. */
void upkeep_stop(struct upkeep *upkeep);
