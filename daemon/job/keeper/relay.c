#include "keeper/relay.h"

#include "base/files.h"
#include "keeper/cat.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <unistd.h>

enum { HANDOVER_POLL_MS = 250 };

/* Compilers colour their messages only on a terminal. */
static bool open_terminal(int real, int ends[2])
{
    struct termios modes;
    struct winsize size = {0};

    if (real < 0 || tcgetattr(real, &modes) < 0)
        return false;
    modes.c_oflag &= ~(tcflag_t)OPOST; /* The real terminal translates line ends, once. */
    ioctl(real, TIOCGWINSZ, &size);
    if (openpty(&ends[0], &ends[1], NULL, &modes, &size) < 0)
        return false;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return true;
}

bool relay_open(struct relay *relay, int to, size_t most_kept_bytes)
{
    int ends[2] = {-1, -1};
    bool opened = open_terminal(to, ends) || pipe2(ends, O_CLOEXEC) == 0;

    *relay = (struct relay){.from = ends[0], .job_fd = ends[1], .to = to, .most_kept_bytes = most_kept_bytes};
    return opened;
}

static void trim_tail(struct relay *relay)
{
    size_t half = relay->most_kept_bytes / 2, extra = relay->tail.length > half ? relay->tail.length - half : 0;

    text_drop_front(&relay->tail, extra);
    relay->skipped_bytes += extra;
}

static void keep(struct relay *relay, const char *bytes, size_t length)
{
    size_t room = relay->most_kept_bytes / 2 - relay->head.length, first = length < room ? length : room;

    text_add(&relay->head, bytes, first);
    text_add(&relay->tail, bytes + first, length - first);
    if (relay->tail.length > relay->most_kept_bytes)
        trim_tail(relay);
}

/* Returns whether the reader is still there. */
static bool write_fresh(struct relay *relay, const char *bytes, size_t length)
{
    AUTO_TEXT struct text fresh = {0};

    if (!relay->repeats)
        return files_write_all(relay->to, bytes, length) != -EPIPE;
    repeats_filter(relay->repeats, bytes, length, &fresh);
    return files_write_all(relay->to, fresh.data, fresh.length) != -EPIPE;
}

static void *pass_on(void *data)
{
    struct relay *relay = data;
    char chunk[65536];
    bool is_open = true;

    /* The round that sees the handover still reads once, which takes all that a pipe holds. */
    for (bool is_last = false; is_open && !is_last;) {
        is_last = relay->hands_over;
        if (poll(&(struct pollfd){relay->from, POLLIN, 0}, 1, is_last ? 0 : HANDOVER_POLL_MS) == 0)
            continue;
        ssize_t got = read(relay->from, chunk, sizeof(chunk));
        if (got > 0)
            keep(relay, chunk, (size_t)got);
        is_open = got > 0 && (relay->to < 0 || write_fresh(relay, chunk, (size_t)got));
    }
    if (!is_open)
        close(relay->from); /* If our reader is gone, the job now gets its SIGPIPE. */
    if (relay->to >= 0)
        write_fresh(relay, chunk, 0);
    if (is_open) {
        cat_start((struct cat){.input = relay->from, .output = relay->to, .group = getpgrp()});
        close(relay->from);
    }
    return NULL;
}

void relay_start(struct relay *relay)
{
    if (relay->job_fd < 0)
        return;
    close(relay->job_fd);
    relay->threaded = pthread_create(&relay->thread, NULL, pass_on, relay) == 0;
}

void relay_hand_over(struct relay *relay)
{
    relay->hands_over = true;
}

bool relay_ends_within(struct relay *relay, int seconds)
{
    struct timespec deadline;

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    if (relay->threaded && pthread_timedjoin_np(relay->thread, NULL, &deadline) == 0) {
        relay->threaded = false;
        relay->job_fd = -1;
    }
    return !relay->threaded;
}

void relay_finish(struct relay *relay, struct text *kept)
{
    if (relay->threaded)
        pthread_join(relay->thread, NULL);
    else if (relay->job_fd >= 0)
        pass_on(relay);
    trim_tail(relay);
    text_add(kept, relay->head.data, relay->head.length);
    if (relay->skipped_bytes)
        text_printf(kept, "\n[ptxwatch: %zu bytes left out]\n", relay->skipped_bytes);
    text_add(kept, relay->tail.data, relay->tail.length);
    text_fini(&relay->head);
    text_fini(&relay->tail);
}
