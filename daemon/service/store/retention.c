#include "store/retention.h"

#include "base/clock.h"
#include "nvcc/snapshot.h"
#include "protocol/spool.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HAS_CAUSE "EXISTS (SELECT 1 FROM causes WHERE job_id = job_records.id)"
#define SNAPSHOT_GRACE_S 1.0
enum { PAUSE_FOR_WRITERS_US = 2000 };

static int64_t figure_of(struct store *store, const char *sql, const json_t *values, struct error *err)
{
    json_auto_t *row = store_query_one(store, sql, values, err);

    return row ? json_get_integer(row, "figure") : -1;
}

/* Repeats a statement that returns a row for each one that it changed, until there is none. */
static int64_t repeat(struct store *store, const char *sql, const json_t *values, struct error *err)
{
    for (int64_t total = 0;; usleep(PAUSE_FOR_WRITERS_US)) {
        json_auto_t *changed = store_query(store, sql, values, err);

        if (!json_array_size(changed))
            return changed ? total : -1;
        total += (int64_t)json_array_size(changed);
    }
}

#define DELETE_SOME(table, condition) \
    "DELETE FROM " table " WHERE id IN (SELECT id FROM " table " WHERE " condition " LIMIT 200) RETURNING id"

/* `horizon` is the latest time that jobs were removed before, and is moved up to `timestamp`. */
static int64_t remove_before(struct store *store, const char *timestamp, struct timestamp *horizon,
                             struct error *err)
{
    static const char *const tidying[] = {
        "UPDATE job_records SET snapshot = NULL WHERE started_at < :before AND snapshot IS NOT NULL"
        " AND +outcome IS NOT NULL RETURNING id",
        DELETE_SOME("searches",
                    "finished_at < :before AND NOT EXISTS (SELECT 1 FROM causes WHERE search_id = searches.id)"),
        DELETE_SOME("runs", "started_at < :before"),
        DELETE_SOME("profiles", "finished_at < :before"),
        DELETE_SOME("tunings", "finished_at < :before"),
        DELETE_SOME("commands", "NOT EXISTS (SELECT 1 FROM job_records WHERE command_id = commands.id)"),
        DELETE_SOME("targets", "NOT EXISTS (SELECT 1 FROM job_records WHERE target_id = targets.id)"),
        DELETE_SOME("builds", "NOT EXISTS (SELECT 1 FROM job_records WHERE build = builds.id)"),
        /* Those of a build that never had a job. The others go with their build. */
        DELETE_SOME("host_commands", "started_at < :before AND NOT EXISTS (SELECT 1 FROM builds"
                                     " WHERE key = build_key AND builds.host = host_commands.host)"),
        DELETE_SOME("kernel_names", "NOT EXISTS (SELECT 1 FROM kernel_records WHERE name_id = kernel_names.id)"),
    };
    json_auto_t *values = json_pack("{s:s}", "before", timestamp);
    int64_t removed = repeat(
        store, DELETE_SOME("job_records", "started_at < :before AND +outcome IS NOT NULL AND NOT " HAS_CAUSE),
        values, err);

    if (strcmp(timestamp, horizon->text) > 0)
        snprintf(horizon->text, sizeof(horizon->text), "%s", timestamp);
    for (size_t i = 0; removed >= 0 && i < COUNT(tidying); i++)
        if (repeat(store, tidying[i], values, err) < 0)
            return -1;
    return removed;
}

struct marking {
    const char *folder;
    struct table names;
};

static int mark(void *data, json_t *row, struct error *err)
{
    struct marking *marking = data;
    const char *name = json_get_string(row, "snapshot");

    (void)err;
    if (name && !table_get(&marking->names, name, strlen(name)))
        snapshot_list_blobs(marking->folder, name, &marking->names);
    return 0;
}

/* A running or spooled job's snapshot isn't in the history yet. Returns the bytes in use, or -1. */
static int64_t collect_and_measure(struct store *store, const struct home *home, struct error *err)
{
    json_auto_t *running =
        store_query_one(store, "SELECT min(started_at) AS since FROM job_records WHERE outcome IS NULL", NULL, err);
    double before_s = json_get_string(running, "since") ? clock_parse(json_get_string(running, "since")) : INFINITY;
    struct marking marking = {.folder = home->snapshots};
    AUTO_STRINGS struct strings spooled = {0};

    spool_list(home->spool, &spooled);
    before_s = spooled.count ? 0 : fmin(before_s, clock_calendar_s()) - SNAPSHOT_GRACE_S;
    int rc = store_visit(store, "SELECT snapshot FROM job_records WHERE snapshot IS NOT NULL", NULL, mark, &marking,
                         err);
    int64_t snapshot_bytes = rc < 0 ? 0 : blobs_collect(home->snapshots, &marking.names, before_s);
    table_fini(&marking.names);
    int64_t bytes = figure_of(store,
                              "SELECT (page_count - freelist_count) * page_size AS figure"
                              " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                              NULL, err);
    return rc < 0 || bytes < 0 ? -1 : bytes + snapshot_bytes;
}

/* Removes a little more than the share of the jobs that is too much, and never the newest. */
static int64_t remove_oldest(struct store *store, double share, struct timestamp *horizon, struct error *err)
{
    static const char sql[] =
        "SELECT started_at FROM job_records WHERE NOT " HAS_CAUSE " ORDER BY started_at LIMIT 1 OFFSET"
        " (SELECT min(count(*) - 1, CAST(1 + count(*) * :share AS INTEGER)) FROM job_records"
        "  WHERE NOT " HAS_CAUSE ")";
    json_auto_t *values = json_pack("{s:f}", "share", share + 0.02);
    json_auto_t *first_kept = store_query_one(store, sql, values, err);

    if (!first_kept)
        return err->code == -ENOENT ? 0 : -1;
    return remove_before(store, json_get_string(first_kept, "started_at"), horizon, err);
}

static void give_back_space(struct store *store)
{
    struct error err;

    for (int64_t rounds =
             figure_of(store, "SELECT freelist_count / 500 + 1 AS figure FROM pragma_freelist_count", NULL, &err);
         rounds > 0 && store_run(store, "PRAGMA incremental_vacuum(500)", NULL, &err) == 0; rounds--)
        usleep(PAUSE_FOR_WRITERS_US);
    store_set_patience(store, 0);
    store_run(store, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, &err);
}

json_t *retention_apply(struct store *store, const struct home *home, double age_s, int64_t bytes,
                        struct error *err)
{
    struct timestamp horizon = {""};
    int64_t removed =
        age_s > 0 ? remove_before(store, clock_format(clock_calendar_s() - age_s).text, &horizon, err) : 0;
    int64_t used = removed < 0 ? -1 : collect_and_measure(store, home, err);

    for (int64_t more = 1; used > bytes && more > 0; removed += more) {
        more = remove_oldest(store, 1 - (double)bytes / (double)used, &horizon, err);
        used = more < 0 ? -1 : collect_and_measure(store, home, err);
    }
    if (used < 0)
        return NULL;
    if (removed)
        give_back_space(store);
    json_auto_t *values = json_pack("{s:s}", "before", horizon.text);
    int64_t kept = figure_of(
        store, "SELECT count(*) AS figure FROM job_records WHERE started_at < :before AND " HAS_CAUSE, values, err);
    return json_pack("{s:I,s:I,s:I}", "removed", (json_int_t)removed, "kept_for_causes", (json_int_t)kept, "bytes",
                     (json_int_t)used);
}
