#include "store/summaries.h"

#include "store/listing.h"

#define TIMELINE_COLUMNS \
    "id, outcome, source, output, file, flags, argv, cwd, started_at, queued_s, wall_s, cpu_s, peak_bytes," \
    " attempts, memory_curve, build, git_commit, git_dirty, toolkit, host"
/* Whether the job is of the "project" and the "host", each of which may be left out. */
#define IS_CHOSEN(job_id) \
    "(:project IS NULL AND :host IS NULL OR EXISTS (SELECT 1 FROM job_projects p WHERE p.job_id = " job_id \
    " AND coalesce(:project, p.project) IS p.project AND coalesce(:host, p.host) IS p.host))"
/* The same for what a report quotes. A link, or an answer with no job, has no project, and goes by where its `path`
 * lies. So does a job of an earlier format, whose project's name may stand for several repositories. */
#define IS_QUOTED(job_id, host, path) \
    "(coalesce(:host, " host ") IS " host " AND (:project IS NULL OR" \
    " CASE coalesce((SELECT p.project FROM job_projects p WHERE p.job_id = " job_id "), '')" \
    " WHEN :project THEN lies_in(:project, :repository, " path ") IS NOT 0" \
    " WHEN '' THEN lies_in(:project, :repository, " path ") END))"
#define ANSWER_PATH "coalesce(json_extract(answer, '$.source'), json_extract(answer, '$.cwd') || '/file')"
#define JOB_PATH "coalesce(source, cwd || '/file')"
#define IS_QUOTED_SEARCH IS_QUOTED("searches.job_id", "host", ANSWER_PATH)
#define IS_QUOTED_TUNING IS_QUOTED("tunings.job_id", "host", ANSWER_PATH)
#define IS_QUOTED_JOB IS_QUOTED("j.id", "j.host", JOB_PATH)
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

json_t *summaries_foreign_jobs(struct store *store, const json_t *input, struct error *err)
{
    return store_query(store,
                       "SELECT id FROM jobs j WHERE build = :build AND :project IS NOT NULL"
                       " AND lies_in(:project, :repository, cwd || '/file') IS NOT 1"
                       " AND (lies_in(:project, :repository, " JOB_PATH ") IS 0"
                       "  OR coalesce(j.repository, git_commit) IS NOT NULL AND EXISTS ("
                       "   SELECT 1 FROM job_projects p WHERE p.job_id = j.id AND p.project <> :project))",
                       input, err);
}

json_t *summaries_recent_jobs(struct store *store, const json_t *input, struct error *err)
{
    return store_query(
        store,
        "WITH recent AS (SELECT " TIMELINE_COLUMNS " FROM jobs j WHERE id IN ("
        "  SELECT job_id FROM job_projects WHERE coalesce(:host, host) IS host"
        "  AND (:project IS NULL OR coalesce(project, :project) = :project) ORDER BY job_id DESC LIMIT 500)"
        "  AND " IS_QUOTED_JOB "),"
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

/* A full build's compiles, and the newest of the files that no build has. Without a project, every newest one. */
#define PROJECT_JOBS \
    "WITH counted AS (SELECT * FROM full_build_jobs WHERE project = :project AND host = :host)," \
    " chosen AS (SELECT job_id, 1 AS is_counted FROM counted UNION ALL SELECT t.job_id, :project IS NULL" \
    "  FROM targets t WHERE t.id NOT IN (SELECT target_id FROM counted)" \
    "  AND t.file NOT IN (SELECT file FROM counted WHERE build IS NOT NULL) AND " IS_CHOSEN("t.job_id") ")"

json_t *summaries_project_files(struct store *store, const json_t *input, struct error *err)
{
    return store_query(store,
                       PROJECT_JOBS
                       " SELECT id, target_id, source, file, flags, outcome, cpu_s, peak_bytes, registers,"
                       " spill_count, code_bytes, retry_flags, is_counted"
                       " FROM chosen CROSS JOIN jobs ON id = job_id ORDER BY cpu_s DESC LIMIT :limit",
                       input, err);
}

json_t *summaries_project_kernels(struct store *store, const json_t *input, struct error *err)
{
    return store_query(
        store,
        PROJECT_JOBS
        ", worst AS (SELECT job_id, name, short_name, template, arch,"
        "  registers, spill_count, stack_bytes, code_bytes,"
        "  row_number() OVER (PARTITION BY template, arch ORDER BY spill_count DESC, code_bytes DESC) AS place"
        "  FROM chosen CROSS JOIN kernels USING (job_id)),"
        " templates AS (SELECT min(place), job_id, name, short_name, template, arch,"
        "  count(*) AS count, count(DISTINCT name) AS names,"
        "  count(DISTINCT job_id) AS jobs, sum(code_bytes) AS code_bytes, spill_count, registers, stack_bytes"
        "  FROM worst GROUP BY template, arch ORDER BY spill_count DESC, code_bytes DESC LIMIT :limit)"
        " SELECT templates.*, file, flags FROM templates CROSS JOIN jobs ON id = job_id"
        " ORDER BY templates.spill_count DESC, templates.code_bytes DESC",
        input, err);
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
    return store_query(
        store,
        "SELECT job_id, finished_at, answer FROM searches WHERE id IN ("
        "  SELECT max(id) FROM (SELECT id, metric, json_extract(answer, '$.source') AS source FROM searches"
        "                       WHERE verdict = 'found' AND " IS_QUOTED_SEARCH " ORDER BY id DESC LIMIT 500)"
        "  GROUP BY source, metric)"
        " ORDER BY id DESC LIMIT :limit",
        input, err);
}

json_t *summaries_unexplained(struct store *store, const json_t *input, struct error *err)
{
    return store_query(
        store,
        "SELECT id, file, source, argv, outcome, limits, stopped_tool, stopped_arch, wall_s, cpu_s, peak_bytes"
        " FROM latest_jobs j WHERE outcome <> 'ok' AND " IS_QUOTED_JOB
        " AND NOT EXISTS (SELECT 1 FROM causes WHERE job_id = j.id) ORDER BY id DESC LIMIT :limit",
        input, err);
}

json_t *summaries_tunings(struct store *store, const json_t *input, struct error *err)
{
    return store_query(store,
                       "SELECT answer FROM tunings WHERE id IN ("
                       "  SELECT max(id) FROM tunings WHERE " IS_QUOTED_TUNING " GROUP BY kernel)"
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
