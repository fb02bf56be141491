/* What the parts of a running daemon share. */
#pragma once

#include "protocol/home.h"
#include "protocol/settings.h"
#include "server/archive.h"
#include "server/queue.h"

#include <sys/queue.h>

struct server {
    uv_loop_t *loop;
    struct home home;
    struct settings settings;
    struct queue queue;
    struct archive archive;
    LIST_HEAD(, connection) connections;
    size_t connection_count;
    LIST_HEAD(, worker) workers;
    TAILQ_HEAD(, errand) background; /* searches that nobody asked for yet; the first one runs */
    uv_async_t stop;                 /* sent to end the daemon */
    bool stopping;

    uv_pipe_t listener;
    int hangup_fd; /* an epoll set of the clients that have half-closed */
    uv_poll_t hangups;
};
