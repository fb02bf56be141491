/* Other processes: what /proc says of them, and small helpers whose output we want. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

struct process_status {
    pid_t parent;
    char name[16];
    bool is_stopped; /* by a signal such as Ctrl-Z's */
    bool is_busy;    /* it runs, or would if it had a core or its pages */
    bool is_loading; /* in the middle of exec, when it shows no environment */
    unsigned long long start_ticks;
};

bool process_read_status(pid_t pid, struct process_status *status);

/* A running helper. `pid` is 0 when there is none. */
struct capture {
    pid_t pid;
    int fd;
};

/* Starts the program with stdout and stderr kept, to be killed after `seconds`. It forks. */
struct capture capture_start(char *const *argv, unsigned seconds);
/* Appends the output, and says whether the helper exited with 0. Someone else may have reaped it. */
bool capture_finish(struct capture *capture, struct text *output);
bool capture_run(char *const *argv, unsigned seconds, struct text *output);
