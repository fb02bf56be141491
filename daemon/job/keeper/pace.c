#include "keeper/pace.h"

#define FIRST_STEP_S 0.04 /* the kernel counts in hundredths */

static void halve(struct pace *pace)
{
    for (int i = 1; i < PACE_MARKS; i += 2)
        pace->marks[i / 2] = pace->marks[i];
    pace->count = PACE_MARKS / 2;
    pace->step_s *= 2;
}

void pace_add(struct pace *pace, double wall_s, double cpu_s)
{
    struct pace_mark last = pace->count ? pace->marks[pace->count - 1] : (struct pace_mark){0};

    if (pace->step_s == 0)
        pace->step_s = FIRST_STEP_S;
    if (cpu_s < last.cpu_s + pace->step_s || wall_s <= last.wall_s)
        return;
    if (pace->count == PACE_MARKS)
        halve(pace);
    pace->marks[pace->count++] = (struct pace_mark){wall_s, cpu_s};
}

json_t *pace_json(const struct pace *pace)
{
    json_t *marks = json_array();

    for (const struct pace_mark *mark = pace->marks; mark < pace->marks + pace->count; mark++)
        json_array_append_new(marks,
                              json_pack("[o,o]", json_of_seconds(mark->wall_s), json_of_seconds(mark->cpu_s)));
    return marks;
}
