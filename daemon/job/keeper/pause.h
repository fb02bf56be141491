/* Whether a job can't go on until someone else does. Such a job must not keep that someone from a slot. */
#pragma once

#include "keeper/tree.h"

enum pause { PAUSE_NONE, PAUSE_SUSPENDED, PAUSE_PIPE };

/* Zero it for each attempt. */
struct pause_finder {
    double looked_at_s, cpu_s; /* the last look at the pipes, and the job's CPU time by then */
    int idle_looks, blocked_looks;
};

bool pause_launcher_is_stopped(void);
/* Call it after each sample of a launcher's job. */
enum pause pause_find(struct pause_finder *finder, const struct tree *tree, double wall_s, double cpu_s);
