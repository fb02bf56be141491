/* The store, worked off the loop's thread, one task after another. */
#pragma once

#include "base/files.h"
#include "store/store.h"

#include <sys/queue.h>
#include <uv.h>

/* `result` is borrowed, and NULL after a failure. */
typedef void archive_done(void *data, json_t *result, const struct error *err);

enum archive_file { ARCHIVE_DATABASE, ARCHIVE_WAL, ARCHIVE_SHM, ARCHIVE_FILES };

struct archive {
    uv_loop_t *loop;
    uv_work_t work;
    STAILQ_HEAD(archive_tasks, archive_task) waiting, working;
    struct store *store; /* opened by the first task that finds it closed */
    char *path;
    struct file_id opened[ARCHIVE_FILES];
    struct timespec written_at;      /* the database's, when we last wrote it */
    const char *_Atomic last_change; /* what last happened to the files, or NULL */
    json_t *spool;
    bool has_opened, is_locked;
    int last_complaint; /* an error's code, so that a lasting fault is logged once */
};

void archive_init(struct archive *archive, uv_loop_t *loop, const char *database, const char *spool);
/* Only once the loop has run dry. */
void archive_fini(struct archive *archive);
/* Both take the reference to `input`, which nobody may change meanwhile, and call `done` later, if given. */
void archive_write(struct archive *archive, store_task *task, json_t *input, archive_done *done, void *data);
void archive_read(struct archive *archive, store_task *task, json_t *input, archive_done *done, void *data);
/* Opens the history again if its files were deleted or replaced, as every task does first. */
void archive_follow_files(struct archive *archive);
/* Makes the database's file whole by itself, so that it can be copied, or copied over. */
void archive_settle(struct archive *archive);
