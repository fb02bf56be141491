/* What the parts of a running daemon share. */
#pragma once

#include "admission/queue.h"
#include "protocol/home.h"
#include "protocol/settings.h"
#include "server/archive.h"

struct server {
    uv_loop_t *loop;
    struct home home;
    struct settings settings;
    struct queue queue;
    struct archive archive;
    int64_t machine_bytes;
    char *cgroup;             /* the delegated subtree, or NULL */
    struct error why_sampled; /* when it is NULL */
    char *work_folder;        /* of the searches */

    LIST_HEAD(, connection) connections;
    size_t connection_count, request_bytes;
    LIST_HEAD(, follower) followers;
    LIST_HEAD(, worker) workers;

    TAILQ_HEAD(errand_list, errand) errands[3]; /* by enum errand_lane, oldest first */
    double pruned_at_s;
    int jobs_since_pruning;

    uv_async_t stop; /* sent to end the daemon */
    bool draining, stopping;

    uv_pipe_t *listener;
    const char *socket_change; /* what last happened to its file, or NULL */
    int hangup_fd;             /* an epoll set of the clients that have half-closed */
    uv_poll_t hangups;
};
