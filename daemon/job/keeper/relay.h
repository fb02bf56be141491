/*
 * One stream of a job's output, passed on and remembered. It has a thread of its own, so that a reader who stalls
 * holds up the job's writes, as it would without us, but never the limits.
 */
#pragma once

#include "keeper/repeats.h"

#include <pthread.h>

struct relay {
    int job_fd; /* the end that the job writes to; -1 when the relay isn't open */
    int from, to;
    struct repeats *repeats; /* borrowed; set it after relay_open for a job that may run again */
    size_t most_kept_bytes;
    struct text head, tail;
    size_t skipped_bytes;
    pthread_t thread;
    bool threaded;
    _Atomic bool hands_over;
};

/* `to` is borrowed, or -1 to pass nothing on. When it is a terminal, the job gets a terminal too. */
bool relay_open(struct relay *relay, int to, size_t most_kept_bytes);
/* Call once the job has its own copy of job_fd. */
void relay_start(struct relay *relay);
/* Call once the job is gone. Appends what it wrote, less the middle of a very long output, and frees the relay. */
void relay_finish(struct relay *relay, struct text *kept);
/* Before relay_finish, when the job has left processes that may write on: a process of its own takes over. */
void relay_hand_over(struct relay *relay);
/* Before relay_finish: false if the reader, or a writer that stays, leaves it waiting for that long. */
bool relay_ends_within(struct relay *relay, int seconds);
