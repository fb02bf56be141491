#include "store/jobs.h"

#include "base/files.h"
#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#define ADD_JOB \
    "INSERT INTO job_records (key, source, output, cwd, argv, env, started_at)" \
    " SELECT :key, :source, :output, :cwd, :argv, :env, :started_at" \
    " WHERE NOT EXISTS (SELECT 1 FROM job_records WHERE key = :key)"

json_t *jobs_begin(struct store *store, const json_t *input, struct error *err)
{
    return store_query(store, ADD_JOB, input, err);
}

json_t *jobs_finish(struct store *store, const json_t *input, struct error *err)
{
    static const char finish[] =
        "UPDATE job_records SET outcome = :outcome, exit_code = :exit_code, signal = :signal, started_at = "
        ":started_at,"
        " wall_s = :wall_s, cpu_s = :cpu_s, peak_bytes = :peak_bytes, limits = :limits, stopped_tool = "
        ":stopped_tool,"
        " stopped_arch = :stopped_arch, snapshot = :snapshot, diagnostics = :diagnostics, olimit = :olimit"
        " WHERE key = :key";
    static const char add_stage[] =
        "INSERT OR REPLACE INTO stages VALUES (:id, :position, :tool, :arch, :wall_s, :cpu_s, :peak_bytes)";
    static const char add_kernel[] = "INSERT OR REPLACE INTO kernels VALUES (:id, :position, :name, :symbol, :arch,"
                                     " :registers, :spill_count, :stack_bytes, :shared_bytes, :code_bytes)";

    if (store_run(store, ADD_JOB, input, err) < 0 || store_run(store, finish, input, err) < 0)
        return NULL;
    json_auto_t *id = store_query_one(store, "SELECT id FROM job_records WHERE key = :key", input, err);
    if (!id || store_run_each(store, add_stage, json_object_get(input, "stages"), id, err) < 0 ||
        store_run_each(store, add_kernel, json_object_get(input, "kernels"), id, err) < 0)
        return NULL;
    return json_incref(id);
}

json_t *jobs_mark_lost(struct store *store, const json_t *input, struct error *err)
{
    return store_query(
        store, "UPDATE job_records SET outcome = 'lost' WHERE outcome IS NULL AND (:key IS NULL OR key = :key)",
        input, err);
}

static int is_spooled_record(const struct dirent *entry)
{
    return ends_with(entry->d_name, ".json");
}

static void import_record(struct store *store, const char *path)
{
    AUTO_TEXT struct text content = {0};
    struct error err;

    if (files_read(path, GIB, &content, &err) < 0)
        return;
    json_auto_t *record = json_loadb(content.data, content.length, 0, NULL);
    json_auto_t *stored = record ? store_transact(store, jobs_finish, record, &err) : NULL;
    if (stored)
        unlink(path);
}

json_t *jobs_import_spool(struct store *store, const json_t *input, struct error *err)
{
    AUTO_FREE char *spool = json_get_bytes(input, "spool");
    struct dirent **entries = NULL;
    int count = scandir(spool, &entries, is_spooled_record, alphasort);

    (void)err;
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *path = xformat("%s/%s", spool, entries[i]->d_name);

        import_record(store, path);
        free(entries[i]);
    }
    free(entries);
    return json_true();
}

static json_t *query_jobs(struct store *store, const char *sql, const json_t *values, struct error *err)
{
    static const char stages[] =
        "SELECT tool, arch, wall_s, cpu_s, peak_bytes FROM stages WHERE job_id = :id ORDER BY position";
    static const char kernels[] =
        "SELECT name, symbol, arch, registers, spill_count, stack_bytes, shared_bytes, code_bytes"
        " FROM kernels WHERE job_id = :id ORDER BY position";
    json_auto_t *jobs = store_query(store, sql, values, err);
    size_t index;
    json_t *job;

    json_array_foreach (jobs, index, job)
        if (json_object_set_new(job, "stages", store_query(store, stages, job, err)) < 0 ||
            json_object_set_new(job, "kernels", store_query(store, kernels, job, err)) < 0)
            return NULL;
    return json_incref(jobs);
}

json_t *jobs_find(struct store *store, const json_t *input, struct error *err)
{
    const json_t *name = json_get_present(input, "job");
    bool newest = !name || equals(json_string_value(name), "last");

    if (!newest && !json_is_integer(name) && !json_is_string(name)) {
        error_set(err, -EINVAL, "job must be an id, \"last\" or the absolute path of a source");
        return NULL;
    }
    const char *sql = newest                  ? "SELECT * FROM jobs ORDER BY id DESC LIMIT 1"
                      : json_is_integer(name) ? "SELECT * FROM jobs WHERE id = :job"
                                              : "SELECT * FROM jobs WHERE source = :job ORDER BY id DESC LIMIT 1";
    json_auto_t *jobs = query_jobs(store, sql, input, err);
    if (!jobs || json_array_size(jobs))
        return json_incref(json_array_get(jobs, 0));
    if (newest)
        error_set(err, -ENOENT, "the history is empty; compile something with `ptxwatch nvcc ...` first");
    else if (json_is_integer(name))
        error_set(err, -ENOENT, "there is no job %lld; `ptxwatch history` lists them",
                  (long long)json_integer_value(name));
    else
        error_set(err, -ENOENT, "no job has compiled %s; `ptxwatch history` lists the jobs",
                  json_string_value(name));
    return NULL;
}

json_t *jobs_list(struct store *store, const json_t *input, struct error *err)
{
    return query_jobs(store, "SELECT * FROM jobs ORDER BY id DESC LIMIT coalesce(:limit, 50)", input, err);
}

json_t *jobs_list_earlier(struct store *store, const json_t *input, struct error *err)
{
    return query_jobs(store,
                      "SELECT * FROM jobs WHERE source = :source AND (:before IS NULL OR id < :before)"
                      " AND outcome = 'ok' AND snapshot IS NOT NULL ORDER BY id DESC LIMIT 50",
                      input, err);
}

json_t *jobs_find_producer(struct store *store, const json_t *input, struct error *err)
{
    return store_query_one(
        store, "SELECT * FROM jobs WHERE output = :output AND outcome = 'ok' ORDER BY id DESC LIMIT 1", input, err);
}
