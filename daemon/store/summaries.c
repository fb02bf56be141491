#include "store/summaries.h"

#include "store/listing.h"

#define TIMELINE_COLUMNS \
    "id, outcome, source, file, flags, argv, cwd, started_at, queued_s, wall_s, cpu_s, peak_bytes," \
    " attempts, memory_curve, build, git_commit, git_dirty, toolkit, host"
#define PAUSE_DAYS "(2.0 / 1440)"

json_t *summaries_builds(struct store *store, const json_t *input, struct error *err)
{
    int64_t limit = json_get_integer(input, "limit");

    if (json_get_present(input, "limit") && (limit < 1 || limit > LISTING_MOST_JOBS)) {
        error_set(err, -EINVAL, "limit must be from 1 to %d", LISTING_MOST_JOBS);
        return NULL;
    }
    return store_query(
        store,
        "SELECT *, round((julianday(ended_at) - julianday(started_at)) * 86400, 3) AS wall_s FROM builds"
        " ORDER BY id DESC LIMIT coalesce(:limit, 20)",
        input, err);
}

json_t *summaries_build_jobs(struct store *store, const json_t *input, struct error *err)
{
    return store_query(store, "SELECT " TIMELINE_COLUMNS " FROM jobs WHERE build = :id ORDER BY +started_at, id",
                       input, err);
}

json_t *summaries_recent_jobs(struct store *store, const json_t *input, struct error *err)
{
    return store_query(
        store,
        "WITH recent AS (SELECT " TIMELINE_COLUMNS " FROM jobs ORDER BY id DESC LIMIT 500),"
        " pauses AS ("
        "  SELECT started_at, julianday(started_at) - max(julianday(started_at) + coalesce(wall_s, 0) / 86400)"
        "    OVER (ORDER BY started_at ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS days"
        "  FROM recent)"
        " SELECT * FROM recent"
        " WHERE started_at >= (SELECT coalesce(max(started_at), '') FROM pauses WHERE days > " PAUSE_DAYS ")"
        " ORDER BY started_at, id",
        input, err);
}

json_t *summaries_costliest_files(struct store *store, const json_t *input, struct error *err)
{
    return store_query(
        store,
        "SELECT id, target_id, source, file, flags, host, outcome, cpu_s, peak_bytes, registers, spill_count,"
        " code_bytes, retry_flags FROM jobs"
        " WHERE id IN (SELECT id FROM latest_jobs ORDER BY cpu_s DESC LIMIT :limit) ORDER BY cpu_s DESC",
        input, err);
}

json_t *summaries_costliest_kernels(struct store *store, const json_t *input, struct error *err)
{
    return store_query(
        store, "SELECT * FROM latest_kernels ORDER BY spill_count DESC, code_bytes DESC LIMIT :limit", input, err);
}

json_t *summaries_trend(struct store *store, const json_t *input, struct error *err)
{
    return store_query(
        store,
        "SELECT * FROM ("
        "  SELECT max(id) AS id, started_at, git_commit, git_dirty, cpu_s, peak_bytes, registers, spill_count,"
        "         code_bytes"
        "  FROM (SELECT * FROM job_records INDEXED BY jobs_by_target WHERE target_id = :target_id"
        "        AND +outcome IN ('ok', 'memory_limit', 'time_limit', 'cpu_limit') AND cached IS NOT 1"
        "        ORDER BY id DESC LIMIT 2000)"
        "  GROUP BY coalesce(git_commit || git_dirty, id) ORDER BY started_at DESC LIMIT 40)"
        " ORDER BY started_at",
        input, err);
}

json_t *summaries_blowups(struct store *store, const json_t *input, struct error *err)
{
    return store_query(store,
                       "SELECT job_id, finished_at, answer FROM searches WHERE id IN ("
                       "  SELECT max(id) FROM (SELECT id, metric, answer ->> 'source' AS source FROM searches"
                       "                       WHERE verdict = 'found' ORDER BY id DESC LIMIT 500)"
                       "  GROUP BY source, metric)"
                       " ORDER BY id DESC LIMIT :limit",
                       input, err);
}

json_t *summaries_unexplained(struct store *store, const json_t *input, struct error *err)
{
    return store_query(
        store,
        "SELECT id, file, source, argv, outcome, limits, stopped_tool, stopped_arch, wall_s, cpu_s, peak_bytes"
        " FROM latest_jobs WHERE outcome <> 'ok'"
        " AND NOT EXISTS (SELECT 1 FROM causes WHERE job_id = latest_jobs.id) ORDER BY id DESC LIMIT :limit",
        input, err);
}

json_t *summaries_tunings(struct store *store, const json_t *input, struct error *err)
{
    return store_query(store,
                       "SELECT answer FROM tunings WHERE id IN (SELECT max(id) FROM tunings GROUP BY kernel)"
                       " ORDER BY id DESC LIMIT :limit",
                       input, err);
}

json_t *summaries_totals(struct store *store, const json_t *input, struct error *err)
{
    return store_query(store,
                       "SELECT host, outcome, sum(jobs) AS jobs, sum(wall_s) AS wall_s, sum(cpu_s) AS cpu_s,"
                       " sum(queued_s) AS queued_s FROM daily GROUP BY host, outcome",
                       input, err);
}
