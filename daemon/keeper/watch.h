/* Running one process tree under limits, by sampling. */
#pragma once

#include "keeper/stages.h"
#include "protocol/limits.h"

#include <signal.h>

enum ending { ENDED_ITSELF, ENDED_MEMORY, ENDED_TIME, ENDED_CPU, ENDED_CANCELLED };

struct watch {
    /* Set by the caller. */
    struct limits limits;
    int lifeline;             /* readable means cancel */
    int stdout_fd, stderr_fd; /* for the job; -1 leaves ours */
    const char *temp_folder;  /* its TMPDIR; NULL leaves ours */

    /* Results. The caller frees `stages`. */
    enum ending ending;
    int wait_status;
    double wall_s, cpu_s;
    int64_t peak_bytes;
    stage_list stages;

    int signal_fd;
    sigset_t inherited_mask;
    pid_t inherited_group, root;
    double started_at;
};

/* Leaves the owner's process group, so that a signal for the whole build leaves someone to clean up. */
void watch_init(struct watch *watch);
/* Waits until `fd` is readable, for at most `timeout_ms`. Returns 1, 0 on time-out, or -1 if cancelled first. */
int watch_wait_for(struct watch *watch, int fd, int timeout_ms);
int watch_start(struct watch *watch, char *const *argv, struct error *err);
/* Returns when no process of the tree is left. */
void watch_to_end(struct watch *watch);
