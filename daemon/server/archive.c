#include "server/archive.h"

#include "base/terminal.h"
#include "store/jobs.h"

struct archive_task {
    STAILQ_ENTRY(archive_task) link;
    store_task *run;
    bool writes;
    json_t *input, *result;
    struct error err;
    archive_done *done;
    void *data;
};

static void run_task(struct archive *archive, struct archive_task *task)
{
    bool opening = !archive->store;

    if (opening)
        archive->store = store_open(archive->path, &task->err);
    if (!archive->store)
        return;
    if (opening)
        json_decref(store_transact(archive->store, jobs_mark_lost, NULL, &task->err));
    /* A keeper that lost its daemon may spool a record at any time. */
    if (opening || !task->writes)
        jobs_import_spool(archive->store, archive->spool, &task->err);
    task->result = task->writes ? store_transact(archive->store, task->run, task->input, &task->err)
                                : task->run(archive->store, task->input, &task->err);
}

static void work(uv_work_t *request)
{
    struct archive *archive = request->data;

    for (struct archive_task *task = STAILQ_FIRST(&archive->working); task; task = STAILQ_NEXT(task, link))
        run_task(archive, task);
}

static void start_batch(struct archive *archive);

static void after_work(uv_work_t *request, int status)
{
    struct archive *archive = request->data;
    struct archive_task *task = STAILQ_FIRST(&archive->working);

    (void)status;
    STAILQ_INIT(&archive->working);
    while (task) {
        struct archive_task *next = STAILQ_NEXT(task, link);

        if (task->writes && !task->result)
            terminal_complain("cannot write %s", task->err.message);
        if (task->done)
            task->done(task->data, task->result, &task->err);
        json_decref(task->input);
        json_decref(task->result);
        free(task);
        task = next;
    }
    start_batch(archive);
}

static void start_batch(struct archive *archive)
{
    if (!STAILQ_EMPTY(&archive->working) || STAILQ_EMPTY(&archive->waiting))
        return;
    STAILQ_CONCAT(&archive->working, &archive->waiting);
    uv_queue_work(archive->loop, &archive->work, work, after_work);
}

static void add_task(struct archive *archive, struct archive_task fields)
{
    struct archive_task *task = xcalloc(1, sizeof(*task));

    *task = fields;
    STAILQ_INSERT_TAIL(&archive->waiting, task, link);
    start_batch(archive);
}

void archive_write(struct archive *archive, store_task *task, json_t *input, archive_done *done, void *data)
{
    add_task(archive,
             (struct archive_task){.run = task, .writes = true, .input = input, .done = done, .data = data});
}

void archive_read(struct archive *archive, store_task *task, json_t *input, archive_done *done, void *data)
{
    add_task(archive, (struct archive_task){.run = task, .input = input, .done = done, .data = data});
}

void archive_init(struct archive *archive, uv_loop_t *loop, const char *database, const char *spool)
{
    *archive = (struct archive){
        .loop = loop, .path = xstrdup(database), .spool = json_pack("{s:o}", "spool", json_of_string(spool))};
    archive->work.data = archive;
    STAILQ_INIT(&archive->waiting);
    STAILQ_INIT(&archive->working);
    /* Dashboards find their tables as soon as the daemon answers. */
    struct archive_task first = {.run = jobs_import_spool, .input = archive->spool};
    run_task(archive, &first);
    if (!first.result)
        terminal_complain("%s; jobs run all the same, and their records wait in %s", first.err.message, spool);
}

void archive_fini(struct archive *archive)
{
    store_close(archive->store);
    json_decref(archive->spool);
    free(archive->path);
}
