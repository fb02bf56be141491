/*
 * Work on many compiles of a build, as many at once as there are slots. Each task is sequential code in a process
 * of its own, since a compile has its own environment, and a build's units wouldn't fit in memory together.
 */
#pragma once

#include "advice/build.h"

/* Gives JSON, or NULL with an error. `question` is about `compile`, and `data` is the plan's. */
typedef json_t *task_function(const struct question *question, const struct compile *compile, const void *data,
                              struct error *err);

struct task_plan {
    const char *activity; /* for the progress line */
    task_function *run;
    const void *data;
    bool runs_alone; /* one at a time, each with all the slots */
};

struct tasks {
    const struct build_question *question;
    double started_at, ends_at; /* the caller may bring the end forward, and put it back */
    double spent_s, busy_s;     /* of the tasks so far: CPU time, and the sum of their wall times */
    bool was_cut;               /* some task was stopped or left out, by the budget or a cancellation */
    struct error fault;         /* of the first task that failed, if it has a code */
};

void tasks_init(struct tasks *tasks, const struct build_question *question);
/* Starts them in order, and lends each result to `take` when it comes. */
typedef void task_taker(void *taker, size_t index, json_t *result);
void tasks_visit(struct tasks *tasks, const struct task_plan *plan, const compile_list *compiles, task_taker *take,
                 void *taker);
/* Gives a new array of the results, in which null stands for none. */
json_t *tasks_collect(struct tasks *tasks, const struct task_plan *plan, const compile_list *compiles);
/* Whether the time is up, or the question was cancelled. */
bool tasks_are_over(const struct tasks *tasks);
/* Whether `count` tasks that take this much CPU time in all would end in time, at the pace so far. */
bool tasks_would_fit(const struct tasks *tasks, double cpu_s, size_t count);
