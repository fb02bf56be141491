#include "change/batch.h"

#include "base/path.h"

#include <errno.h>

void batch_run(struct prober *prober, const char *activity, size_t count, batch_step *step, void *data)
{
    const char *outer_activity = prober->activity;
    VEC(size_t) waiting = {0};
    char *line = NULL;

    for (size_t begun = 0;; prober_wait_for_next(prober)) {
        size_t kept = 0;

        VEC_EACH (index, &waiting)
            if (!step(data, *index))
                waiting.at[kept++] = *index;
        waiting.count = kept;
        for (; begun < count && !prober_is_over(prober) && (!waiting.count || prober_has_free_slot(prober));
             begun++)
            if (!step(data, begun))
                VEC_PUSH(&waiting, begun);
        if (!waiting.count)
            break;
        free(line);
        prober->activity = line = xformat("%s, %zu of %zu", activity, begun - waiting.count + 1, count);
    }
    prober->activity = outer_activity;
    free(line);
    free(waiting.at);
}

/* A build's compiles lack their kernels and their variables, which only the whole job has. */
static struct opened *begin_opening(const struct prober *prober, const struct compile *compile,
                                    const struct job **job)
{
    struct opened *opened = xcalloc(1, sizeof(*opened));

    *job = &compile->job;
    if (compile->origin == ORIGIN_JOB && !compile->subject) {
        prober->question->read_job(compile->job.id, &opened->job);
        *job = &opened->job;
    }
    opened->compile = compile;
    opened->subject = compile->subject;
    opened->before = &(*job)->measured;
    return opened;
}

struct opened *opened_new(struct prober *prober, const struct compile *compile)
{
    const struct job *job;
    struct opened *opened = begin_opening(prober, compile, &job);

    if (!opened->subject && !job->cwd)
        error_set(&opened->trouble, -ENOENT, "its job is no longer in the history");
    else if (!opened->subject && subject_init(&opened->own, prober, job, &opened->trouble) == 0)
        opened->subject = &opened->own;
    return opened;
}

struct opened *opened_new_with(struct prober *prober, const struct compile *compile, struct snapshot snapshot)
{
    const struct job *job;
    struct opened *opened = begin_opening(prober, compile, &job);

    opened->subject =
        subject_init_with(&opened->own, prober, job->cwd ? job : &compile->job, snapshot, &opened->trouble) < 0
            ? NULL
            : &opened->own;
    return opened;
}

void opened_free(struct opened *opened)
{
    subject_fini(&opened->own);
    job_fini(&opened->job);
    free(opened);
}

struct visit {
    struct opened *opened;
    void *state;
};

struct tour {
    struct prober *prober;
    const compile_list *compiles;
    batch_visitor *visitor;
    void *data;
    struct error *trouble;
    struct visit *visits;
};

static bool step_visit(void *data, size_t index)
{
    struct tour *tour = data;
    struct visit *visit = &tour->visits[index];

    visit->opened = visit->opened ? visit->opened : opened_new(tour->prober, tour->compiles->at[index]);
    if (visit->opened->subject && !tour->visitor(tour->data, index, visit->opened, &visit->state))
        return false;
    if (!visit->opened->subject && !tour->trouble->code)
        error_set(tour->trouble, -EIO, "%s: %s", path_base(visit->opened->compile->job.source),
                  visit->opened->trouble.message);
    opened_free(visit->opened);
    return true;
}

void batch_visit(struct prober *prober, const char *activity, const compile_list *compiles, batch_visitor *visit,
                 void *data, struct error *trouble)
{
    AUTO_FREE struct visit *visits = xcalloc(compiles->count + 1, sizeof(*visits));

    batch_run(prober, activity, compiles->count, step_visit,
              &(struct tour){prober, compiles, visit, data, trouble, visits});
}
