/*
 * When a job had used how much CPU. The marks are spaced by CPU time, so a long wait for a core blurs nothing
 * around it.
 */
#pragma once

#include "base/json.h"

enum { PACE_MARKS = 128 };

/* Empty when zeroed. */
struct pace {
    struct pace_mark {
        double wall_s, cpu_s;
    } marks[PACE_MARKS];
    int count;
    double step_s; /* of CPU; it grows as the job goes on */
};

void pace_add(struct pace *pace, double wall_s, double cpu_s);
/* [[wall_s, cpu_s], ...], both rising. */
json_t *pace_json(const struct pace *pace);
