#include "server/archive.h"

#include "base/terminal.h"
#include "store/jobs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct archive_task {
    STAILQ_ENTRY(archive_task) link;
    store_task *run;
    bool writes, settles;
    json_t *input, *result;
    struct error err;
    archive_done *done;
    void *data;
};

enum { PATIENCE_MS = 1000 };

static char *path_of(const struct archive *archive, int file)
{
    static const char *const suffixes[] = {[ARCHIVE_DATABASE] = "", [ARCHIVE_WAL] = "-wal", [ARCHIVE_SHM] = "-shm"};

    return xformat("%s%s", archive->path, suffixes[file]);
}

static struct stat status_of(const struct archive *archive, int file)
{
    AUTO_FREE char *path = path_of(archive, file);
    struct stat status;

    return stat(path, &status) == 0 ? status : (struct stat){0};
}

static bool is_in_place(const struct archive *archive, int file)
{
    AUTO_FREE char *path = path_of(archive, file);

    return files_is_still(path, archive->opened[file]);
}

/* Only right after a write of ours, while no copy may be made over the file. Later it could hide such a copy. */
static void note_own_write(struct archive *archive)
{
    archive->written_at = status_of(archive, ARCHIVE_DATABASE).st_mtim;
}

static void close_store(struct archive *archive)
{
    store_close(archive->store);
    archive->store = NULL;
}

/* SQLite would go on writing to files that have lost their names, where no reader finds the records. */
static void let_go_of_changed_files(struct archive *archive)
{
    bool is_same = is_in_place(archive, ARCHIVE_DATABASE);

    if (is_same && is_in_place(archive, ARCHIVE_WAL) && is_in_place(archive, ARCHIVE_SHM)) {
        struct timespec now = status_of(archive, ARCHIVE_DATABASE).st_mtim;

        /* Another file may have been copied over it, and then the pages that SQLite remembers are stale. */
        if (now.tv_sec != archive->written_at.tv_sec || now.tv_nsec != archive->written_at.tv_nsec)
            close_store(archive);
        return;
    }
    /* Through the open descriptors, the newest records get into the database wherever it now is. */
    store_set_patience(archive->store, PATIENCE_MS);
    store_checkpoint(archive->store);
    for (int file = ARCHIVE_WAL; file < ARCHIVE_FILES && !is_same; file++) {
        AUTO_FREE char *path = path_of(archive, file);

        if (is_in_place(archive, file))
            unlink(path); /* It would damage the next database of that name. */
    }
    close_store(archive);
    archive->last_change =
        is_same ? "a journal of the history was deleted or replaced under the daemon, which saved its records"
                : "the history was deleted, moved or replaced under the daemon, which went on with the new file";
    terminal_complain("%s", archive->last_change);
}

static bool open_store(struct archive *archive, struct error *err)
{
    if (archive->store)
        return true;
    archive->store = store_open(archive->path, archive->is_locked ? 0 : PATIENCE_MS, err);
    for (int file = 0; file < ARCHIVE_FILES; file++) {
        struct stat status = status_of(archive, file);

        archive->opened[file] = (struct file_id){status.st_dev, status.st_ino};
    }
    if (archive->store && !archive->has_opened)
        json_decref(store_transact(archive->store, jobs_mark_lost, NULL, err));
    note_own_write(archive);
    archive->has_opened |= archive->store != NULL;
    return archive->store;
}

static void try_task(struct archive *archive, struct archive_task *task)
{
    if (!open_store(archive, &task->err))
        return;
    /* Someone who keeps the database locked delays one job, not each. */
    store_set_patience(archive->store, archive->is_locked ? 0 : PATIENCE_MS);
    task->result = task->writes ? store_transact(archive->store, task->run, task->input, &task->err)
                                : task->run(archive->store, task->input, &task->err);
}

/*
 * An empty log tells the user that the database may be copied over, so its time is noted before the log is emptied.
 * That time is set back by a nanosecond, since a copy within the same tick of the kernel's clock would have it too.
 */
static void settle(struct archive *archive)
{
    store_set_patience(archive->store, 0);
    store_copy_log(archive->store);
    struct timespec written = status_of(archive, ARCHIVE_DATABASE).st_mtim;
    written = written.tv_nsec ? (struct timespec){written.tv_sec, written.tv_nsec - 1}
                              : (struct timespec){written.tv_sec - 1, 0};
    utimensat(AT_FDCWD, archive->path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, written}, 0);
    note_own_write(archive);
    store_checkpoint(archive->store);
}

static void run_task(struct archive *archive, struct archive_task *task)
{
    try_task(archive, task);
    if (!task->result && task->err.code == STORE_DAMAGED) {
        close_store(archive);
        int rc = store_set_aside(archive->path, &task->err);
        terminal_complain("%s", task->err.message);
        if (rc == 0)
            try_task(archive, task);
    }
    if (task->writes || !task->result)
        archive->is_locked = !task->result && task->err.code == STORE_LOCKED;
    /* A file that was full or read-only may be mended by the next task. */
    if (!task->result && task->err.code == -EIO)
        close_store(archive);
    if (task->writes)
        note_own_write(archive);
    if (task->settles && archive->store)
        settle(archive);
}

/* A keeper that lost its daemon may spool a record at any time. */
static void import_spool(struct archive *archive, struct archive_task *task)
{
    *task = (struct archive_task){.run = jobs_import_spool, .input = archive->spool};
    run_task(archive, task);
}

static void work(uv_work_t *request)
{
    struct archive *archive = request->data;
    struct archive_task import;

    if (archive->store)
        let_go_of_changed_files(archive);
    import_spool(archive, &import);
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

        if (task->writes && !task->result && task->err.code != archive->last_complaint)
            terminal_complain("cannot write %s", task->err.message);
        if (task->writes)
            archive->last_complaint = task->result ? 0 : task->err.code;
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

static json_t *do_nothing(struct store *store, const json_t *input, struct error *err)
{
    (void)store, (void)input, (void)err;
    return json_true();
}

void archive_follow_files(struct archive *archive)
{
    archive_read(archive, do_nothing, NULL, NULL, NULL);
}

void archive_settle(struct archive *archive)
{
    if (status_of(archive, ARCHIVE_WAL).st_size > 0)
        add_task(archive, (struct archive_task){.run = do_nothing, .settles = true});
}

void archive_init(struct archive *archive, uv_loop_t *loop, const char *database, const char *spool)
{
    *archive = (struct archive){
        .loop = loop, .path = xstrdup(database), .spool = json_pack("{s:o}", "spool", json_of_string(spool))};
    archive->work.data = archive;
    STAILQ_INIT(&archive->waiting);
    STAILQ_INIT(&archive->working);
    /* Dashboards find their tables as soon as the daemon answers. */
    struct archive_task first;
    import_spool(archive, &first);
    if (!first.result)
        terminal_complain("%s; jobs run all the same, and their records wait in %s", first.err.message, spool);
}

void archive_fini(struct archive *archive)
{
    /* Closing does this by itself only for a database that still has its name. */
    if (archive->store && !is_in_place(archive, ARCHIVE_DATABASE))
        store_checkpoint(archive->store);
    close_store(archive);
    json_decref(archive->spool);
    free(archive->path);
}
