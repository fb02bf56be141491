#include "store/jobs.h"

#include "base/blobs.h"
#include "base/files.h"
#include "base/units.h"
#include "nvcc/demangle.h"
#include "protocol/spool.h"
#include "store/projects.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Sets `key` in `values` to the id of the row that `find` gives, which `add` makes when there is none. */
static int intern(struct store *store, const char *find, const char *add, json_t *values, const char *key,
                  struct error *err)
{
    json_auto_t *row = store_query_one(store, find, values, err);

    if (!row && err->code == -ENOENT)
        row = store_query_one(store, add, values, err);
    return row ? json_object_set(values, key, json_object_get(row, "id")) : err->code;
}

static int intern_command(struct store *store, const struct job_record *record, json_t *values, struct error *err)
{
    if (projects_enter(store, values, err) < 0)
        return err->code;
    struct compile_origin origin = {json_get_string(values, "project"), record->file, record->flags, record->source,
                                    record->cwd};
    AUTO_FREE char *project = projects_name(&origin);
    json_auto_t *command = json_object();

    json_set_string(values, "project_name", project);
    json_copy_keys(command, values, "host source output cwd argv env project_name");
    AUTO_FREE char *text = json_dumps(command, JSON_COMPACT | JSON_SORT_KEYS);
    json_set_string(values, "digest", blobs_digest(text, strlen(text)).hex);
    return intern(
        store, "SELECT id FROM commands WHERE digest = :digest",
        "INSERT INTO commands VALUES (NULL, :digest, :host, :source, :output, :cwd, :argv, :env, :project_name)"
        " RETURNING id",
        values, "command_id", err);
}

static int intern_target(struct store *store, const struct job_record *record, json_t *values, struct error *err)
{
    json_set_string(values, "origin", record->is_imported ? record->host : "");
    return intern(
        store,
        "SELECT id FROM targets WHERE file = :file AND flags = :flags AND project = coalesce(:project, '')"
        " AND origin = :origin",
        "INSERT INTO targets VALUES (NULL, :file, :flags, coalesce(:project, ''), :origin, NULL) RETURNING id",
        values, "target_id", err);
}

static int intern_build(struct store *store, const struct job_record *record, json_t *values, struct error *err)
{
    json_set_string(values, "build_key", record->build.key);
    json_set_string(values, "build_name", record->build.name);
    return intern(
        store, "SELECT id FROM builds WHERE key = :build_key AND host = :host",
        "INSERT INTO builds (key, host, name, started_at) VALUES (:build_key, :host, :build_name, :started_at)"
        " RETURNING id",
        values, "build_id", err);
}

/* Gives the job's row, with its "id" and any "outcome". `values` is the record's JSON, and gains the ids of its
 * parts. */
static json_t *find_or_add(struct store *store, const struct job_record *record, json_t *values, struct error *err)
{
    json_t *known = store_query_one(store, "SELECT id, outcome FROM job_records WHERE key = :key", values, err);

    if (known || err->code != -ENOENT)
        return known;
    if (intern_command(store, record, values, err) < 0 ||
        (record->file && intern_target(store, record, values, err) < 0) ||
        (record->build.key && intern_build(store, record, values, err) < 0))
        return NULL;
    return store_query_one(
        store,
        "INSERT INTO job_records (key, command_id, target_id, build, imported, started_at) VALUES (:key,"
        " :command_id, :target_id, :build_id, :imported, :started_at) RETURNING id",
        values, err);
}

json_t *jobs_begin(struct store *store, const json_t *input, struct error *err)
{
    AUTO_JOB_RECORD struct job_record *record = job_record_read(input);
    json_auto_t *values = job_record_json(record);

    return find_or_add(store, record, values, err);
}

static int add_kernels(struct store *store, const json_t *given, const json_t *id, struct error *err)
{
    static const char add_name[] =
        "INSERT INTO kernel_names VALUES (NULL, :symbol, :name, :short_name, :template) ON CONFLICT DO UPDATE"
        " SET short_name = excluded.short_name WHERE short_name IS NOT excluded.short_name";
    static const char add_kernel[] =
        "INSERT INTO kernel_records VALUES (:id, :position, (SELECT id FROM kernel_names WHERE symbol = :symbol),"
        " :arch, :registers, :spill_count, :stack_bytes, :shared_bytes, :code_bytes, :code_hash)";
    json_auto_t *kernels = json_array();

    JSON_EACH (kernel, given)
        json_array_append_new(kernels, json_copy(kernel));
    demangle_shorten_all(kernels, "name");
    return store_run_each(store, add_name, kernels, id, err) < 0
               ? err->code
               : store_run_each(store, add_kernel, kernels, id, err);
}

/* A link inside a process begins before its inputs and its kernel are known. */
static int rename_job(struct store *store, const struct job_record *record, json_t *values, struct error *err)
{
    if (intern_command(store, record, values, err) < 0 || intern_target(store, record, values, err) < 0)
        return err->code;
    return store_run(store,
                     "UPDATE job_records SET (command_id, target_id) = (:command_id, :target_id) WHERE key = :key",
                     values, err);
}

json_t *jobs_finish(struct store *store, const json_t *input, struct error *err)
{
    static const char add_stage[] =
        "INSERT INTO stages VALUES (:id, :position, :tool, :arch, :start_s, :wall_s, :cpu_s, :peak_bytes)";
    static const char finish[] =
        "UPDATE job_records SET"
        " (outcome, exit_code, signal, attempts, cached) = (:outcome, :exit_code, :signal, :attempts, :cached),"
        " (started_at, queued_s, wall_s, cpu_s) = (:started_at, :queued_s, :wall_s, :cpu_s),"
        " (peak_bytes, memory_curve, limits, enforcement) = (:peak_bytes, :memory_curve, :limits, :enforcement),"
        " (git_commit, git_dirty, toolkit, node, snapshot) = (:git_commit, :git_dirty, :toolkit, :node, :snapshot),"
        " (retry_flags, stopped_tool, stopped_arch) = (:retry_flags, :stopped_tool, :stopped_arch),"
        " (olimit, diagnostics, kernels_error) = (:olimit, :diagnostics, :kernels_error),"
        " (registers, spill_count, code_bytes) = (SELECT max(k.registers), sum(k.spill_count), sum(k.code_bytes)"
        "                                         FROM kernel_records k WHERE job_id = job_records.id)"
        " WHERE key = :key";
    AUTO_JOB_RECORD struct job_record *record = job_record_read(input);

    if (record->outcome == JOB_UNFINISHED) {
        error_set(err, -EINVAL, "a job has an outcome that this ptxwatch doesn't know; upgrade ptxwatch");
        return NULL;
    }
    json_auto_t *values = job_record_json(record), *row = find_or_add(store, record, values, err);
    json_auto_t *id = row ? json_pack("{s:O}", "id", json_object_get(row, "id")) : NULL;
    enum job_outcome stored = job_outcome_named(json_get_string(row, "outcome"));

    if (stored != JOB_UNFINISHED && (stored != JOB_LOST || record->outcome == JOB_LOST))
        json_object_set_new(id, "known", json_true());
    else if (!id || store_run_each(store, add_stage, record->stages, id, err) < 0 ||
             add_kernels(store, record->kernels, id, err) < 0 ||
             (record->is_renamed && rename_job(store, record, values, err) < 0) ||
             store_run(store, finish, values, err) < 0)
        return NULL;
    return json_incref(id);
}

json_t *jobs_mark_lost(struct store *store, const json_t *input, struct error *err)
{
    return store_query(store,
                       input ? "UPDATE job_records SET outcome = 'lost' WHERE key = :key AND +outcome IS NULL"
                             : "UPDATE job_records SET outcome = 'lost' WHERE outcome IS NULL",
                       input, err);
}

static int import_record(struct store *store, const char *path, struct error *err)
{
    AUTO_TEXT struct text content = {0};

    if (files_read(path, GIB, &content, err) < 0)
        return 0;
    json_auto_t *json = json_loadb(content.data, content.length, 0, NULL);
    AUTO_JOB_RECORD struct job_record *record = job_record_read(json);
    if (!record->key || !record->cwd || !record->started_at || record->outcome == JOB_UNFINISHED) {
        AUTO_FREE char *aside = xformat("%s.damaged", path);

        rename(path, aside);
        return 0;
    }
    json_auto_t *stored = store_transact(store, jobs_finish, json, err);
    if (stored)
        unlink(path);
    return stored ? 0 : err->code;
}

json_t *jobs_import_spool(struct store *store, const json_t *input, struct error *err)
{
    AUTO_FREE char *spool = json_get_bytes(input, "spool");
    AUTO_STRINGS struct strings paths = {0};

    spool_list(spool, &paths);
    VEC_EACH (path, &paths)
        if (import_record(store, *path, err) < 0)
            return NULL;
    return json_true();
}
