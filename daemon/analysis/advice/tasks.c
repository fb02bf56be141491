#include "advice/tasks.h"

#include "advice/thresholds.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/machine.h"
#include "base/path.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROGRESS_INTERVAL_MS = 250, READ_BYTES = 65536 };

struct task {
    size_t index;
    pid_t pid;
    int fd;
    double started_at, peak_bytes;
    struct text output;
};

struct batch {
    struct tasks *tasks;
    const struct task_plan *plan;
    const compile_list *compiles;
    VEC(struct task) running;
    size_t started;
};

/* In a task's process. */
static const struct batch *own_batch;

static void stay_quiet(const char *text)
{
    (void)text;
}

static void drop_preview(json_t *known)
{
    json_decref(known);
}

static json_t *answer_task(const struct question *asked, struct error *err)
{
    const struct task_plan *plan = own_batch->plan;
    struct question question = *asked;

    question.progress = stay_quiet;
    question.preview = drop_preview;
    question.slots = plan->runs_alone ? question.slots : 1;
    return plan->run(&question, own_batch->compiles->at[own_batch->started], plan->data, err);
}

static _Noreturn void serve(const struct batch *batch, int fd)
{
    const struct compile *compile = batch->compiles->at[batch->started];
    struct error err = {0};

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    own_batch = batch;
    json_t *result = batch->tasks->question->ask_about(
        compile->job.id, fmax(0.001, batch->tasks->ends_at - clock_steady_s()), answer_task, &err);
    char *line = json_line(json_pack("{s:o?,s:o}", "result", result, "error", json_of_string(err.message)));
    _exit(files_write_all(fd, line, strlen(line)) < 0);
}

static void start(struct batch *batch)
{
    int ends[2] = {-1, -1};
    pid_t pid = pipe2(ends, O_CLOEXEC) < 0 ? -1 : fork();

    if (pid == 0)
        serve(batch, ends[1]);
    if (pid < 0) {
        error_from_errno(&batch->tasks->fault, "cannot start a process");
        batch->tasks->was_cut = true;
        close(ends[0]);
    } else {
        VEC_PUSH(&batch->running, (struct task){batch->started,
                                                pid,
                                                ends[0],
                                                clock_steady_s(),
                                                batch->compiles->at[batch->started]->job.measured.peak_bytes,
                                                {0}});
    }
    close(ends[1]);
    batch->started++;
}

static bool has_room(const struct batch *batch, double free_bytes)
{
    const struct question *common = batch->tasks->question->common;
    double bytes = batch->compiles->at[batch->started]->job.measured.peak_bytes;

    VEC_EACH (task, &batch->running)
        bytes += task->peak_bytes;
    return !batch->running.count || (!batch->plan->runs_alone && (int)batch->running.count < common->slots &&
                                     (common->slurm || bytes <= MEMORY_SHARE * free_bytes));
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* Gives a new reference to its result, or NULL. */
static json_t *finish(struct batch *batch, struct task *task)
{
    struct tasks *tasks = batch->tasks;
    json_auto_t *message = json_loadb(text_string(&task->output), task->output.length, JSON_ALLOW_NUL, NULL);
    AUTO_FREE char *error = json_get_bytes(message, "error");
    struct rusage usage = {0};

    close(task->fd);
    text_fini(&task->output);
    wait4(task->pid, NULL, 0, &usage);
    tasks->spent_s += seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    tasks->busy_s += clock_steady_s() - task->started_at;
    tasks->was_cut |= tasks_are_over(tasks);
    if (!json_get_present(message, "result") && !tasks->fault.code && !tasks_are_over(tasks))
        error_set(&tasks->fault, -EIO, "%s: %s", batch->compiles->at[task->index]->job.source,
                  error ? error : "its process ended without an answer");
    return json_incref(json_get_present(message, "result"));
}

/* Returns whether there may be more. */
static bool read_some(struct task *task)
{
    char bytes[READ_BYTES];
    ssize_t length = read(task->fd, bytes, sizeof(bytes));

    if (length > 0)
        text_add(&task->output, bytes, (size_t)length);
    return length > 0 || (length < 0 && errno == EINTR);
}

static void show_progress(const struct batch *batch)
{
    const struct compile *oldest = batch->compiles->at[batch->running.at->index];
    AUTO_FREE char *line = xformat("%s: %s (%zu of %zu, %.0f s)", batch->plan->activity,
                                   path_base(oldest->job.source), batch->started - batch->running.count + 1,
                                   batch->compiles->count, clock_steady_s() - batch->tasks->started_at);

    batch->tasks->question->common->progress(line);
}

/* Each task sees the end of the budget and a cancellation by itself, and then answers with what it has. */
static void wait_for_some(struct batch *batch, task_taker *take, void *taker)
{
    AUTO_FREE struct pollfd *fds = xcalloc(batch->running.count, sizeof(*fds));
    size_t kept = 0;

    for (size_t i = 0; i < batch->running.count; i++)
        fds[i] = (struct pollfd){batch->running.at[i].fd, POLLIN, 0};
    if (poll(fds, batch->running.count, PROGRESS_INTERVAL_MS) == 0)
        show_progress(batch);
    for (size_t i = 0; i < batch->running.count; i++) {
        struct task *task = &batch->running.at[i];

        if (!fds[i].revents || read_some(task)) {
            batch->running.at[kept++] = *task;
            continue;
        }
        json_auto_t *result = finish(batch, task);
        if (result)
            take(taker, task->index, result);
    }
    batch->running.count = kept;
}

void tasks_init(struct tasks *tasks, const struct build_question *question)
{
    double now = clock_steady_s();

    *tasks = (struct tasks){.question = question, .started_at = now, .ends_at = now + question->common->budget_s};
}

void tasks_visit(struct tasks *tasks, const struct task_plan *plan, const compile_list *compiles, task_taker *take,
                 void *taker)
{
    struct batch batch = {tasks, plan, compiles, {0}, 0};
    double free_bytes = (double)machine_available_bytes();

    for (;;) {
        while (batch.started < compiles->count && !tasks_are_over(tasks) && has_room(&batch, free_bytes))
            start(&batch);
        if (!batch.running.count)
            break;
        wait_for_some(&batch, take, taker);
    }
    tasks->was_cut |= batch.started < compiles->count;
    free(batch.running.at);
}

static void keep(void *results, size_t index, json_t *result)
{
    json_array_set(results, index, result);
}

json_t *tasks_collect(struct tasks *tasks, const struct task_plan *plan, const compile_list *compiles)
{
    json_t *results = json_array();

    for (size_t i = 0; i < compiles->count; i++)
        json_array_append_new(results, json_null());
    tasks_visit(tasks, plan, compiles, keep, results);
    return results;
}

bool tasks_are_over(const struct tasks *tasks)
{
    return clock_steady_s() >= tasks->ends_at ||
           poll(&(struct pollfd){tasks->question->common->cancel_fd, POLLIN, 0}, 1, 0) > 0;
}

bool tasks_would_fit(const struct tasks *tasks, double cpu_s, size_t count)
{
    const struct question *common = tasks->question->common;
    /* What runs on a cluster's nodes isn't among our children's CPU time. */
    double slowness =
        tasks->spent_s > LEAST_PACING_S && !common->slurm ? fmax(1, tasks->busy_s / tasks->spent_s) : 1;

    return cpu_s * slowness / fmax(1, fmin(common->slots, (double)count)) <= tasks->ends_at - clock_steady_s();
}
