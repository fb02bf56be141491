/* The store, worked off the loop's thread, one task after another. */
#pragma once

#include "store/store.h"

#include <sys/queue.h>
#include <uv.h>

/* `result` is borrowed, and NULL after a failure. */
typedef void archive_done(void *data, json_t *result, const struct error *err);

struct archive {
    uv_loop_t *loop;
    uv_work_t work;
    STAILQ_HEAD(archive_tasks, archive_task) waiting, working;
    struct store *store; /* opened by the first task that finds it closed */
    char *path;
    json_t *spool;
    bool has_opened, is_locked;
    int last_complaint; /* an error's code, so that a lasting fault is logged once */
};

void archive_init(struct archive *archive, uv_loop_t *loop, const char *database, const char *spool);
/* Only once the loop has run dry. */
void archive_fini(struct archive *archive);
/* Both take the reference to `input`, which nobody may change meanwhile, and call `done` later unless it is NULL.
 */
void archive_write(struct archive *archive, store_task *task, json_t *input, archive_done *done, void *data);
void archive_read(struct archive *archive, store_task *task, json_t *input, archive_done *done, void *data);
