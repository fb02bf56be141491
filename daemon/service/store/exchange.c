#include "store/exchange.h"

#include "base/files.h"
#include "base/key.h"
#include "base/secrets.h"
#include "base/units.h"
#include "store/answers.h"
#include "store/jobs.h"
#include "store/lookup.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MOST_LINE_BYTES (64 * MIB)
enum { FORMAT = 1, ITEMS_IN_TRANSACTION = 100, PAUSE_US = 2000 };

#define WITH_JOB_KEY(table, since) \
    "SELECT t.*, j.key AS job_key FROM " table " t LEFT JOIN job_records j ON j.id = t.job_id" \
    " WHERE t." since " >= coalesce(:since, '') ORDER BY t.id"

static json_t *save_job(struct store *store, const json_t *job, struct error *err)
{
    json_t *saved = jobs_finish(store, job, err);

    if (saved && !json_get_bool(saved, "known") &&
        store_run(store, "INSERT OR IGNORE INTO origins (host) VALUES (:host)", job, err) < 0) {
        json_decref(saved);
        return NULL;
    }
    return saved;
}

static json_t *save_run(struct store *store, const json_t *run, struct error *err)
{
    json_auto_t *input = json_pack("{s:[O]}", "runs", run);

    return answers_save_runs(store, input, err);
}

static const struct item_kind {
    const char *name, *plural, *strings; /* the keys that it must have */
    const char *select, *find;
    store_task *save;
} kinds[] = {
    {"job", "jobs", "key host outcome cwd started_at",
     "SELECT * FROM jobs WHERE +started_at >= coalesce(:since, '') ORDER BY id",
     "SELECT 1 FROM origins WHERE host = :host AND removed_until >= :started_at UNION ALL"
     " SELECT 1 FROM removals WHERE host = :host AND :started_at BETWEEN oldest AND newest"
     " AND NOT EXISTS (SELECT 1 FROM job_records WHERE key = :key)",
     save_job},
    {"search", "searches", "key question finished_at verdict", WITH_JOB_KEY("searches", "finished_at"),
     "SELECT 1 FROM searches WHERE key = :key OR job_id = :job_id"
     " AND question = :question AND finished_at > :finished_at",
     answers_save_search},
    {"run", "runs", "key started_at kernel symbol device", WITH_JOB_KEY("runs", "started_at"),
     "SELECT 1 FROM runs WHERE key = :key", save_run},
    {"tuning", "tunings", "key finished_at", WITH_JOB_KEY("tunings", "finished_at"),
     "SELECT 1 FROM tunings WHERE key = :key", answers_save_tuning},
};

struct writer {
    struct store *store;
    FILE *file;
    const struct item_kind *kind;
    json_int_t count;
};

static void write_line(FILE *file, json_t *value)
{
    AUTO_FREE char *line = json_line(value);

    fputs(line, file);
    json_decref(value);
}

static int write_item(void *data, json_t *row, struct error *err)
{
    struct writer *writer = data;

    if (writer->kind == kinds) {
        json_auto_t *whole = lookup_complete(writer->store, json_pack("[O]", row), LOOKUP_WHOLE, err);
        json_auto_t *build = store_query(writer->store, "SELECT key, name FROM builds WHERE id = :build", row, err);

        if (!whole || !build)
            return err->code;
        json_object_set(row, "build", json_array_size(build) ? json_array_get(build, 0) : json_null());
        json_object_del(row, "snapshot"); /* An export holds no source files. */
    }

    json_object_del(row, "id");
    json_object_del(row, "job_id");
    secrets_mask_record(row);
    write_line(writer->file, json_pack("{s:O}", writer->kind->name, row));
    writer->count++;
    return 0;
}

/* The caller frees it. */
static char *file_named(const json_t *input, struct error *err)
{
    if (starts_with(json_get_string(input, "file"), "/"))
        return json_get_bytes(input, "file");
    error_set(err, -EINVAL, "file must be an absolute path");
    return NULL;
}

json_t *exchange_export(struct store *store, const json_t *input, struct error *err)
{
    AUTO_FREE char *path = file_named(input, err);
    struct stat status;

    if (!path)
        return NULL;
    /* The rename must replace neither a link nor a device. */
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(err, -EINVAL, "%s is not a regular file; name one, as in -o history.jsonl", path);
        return NULL;
    }
    AUTO_FREE char *draft = xformat("%s.%s.part", path, key_new().text);
    struct writer writer = {.store = store, .file = fopen(draft, "wxe")};
    json_auto_t *counts = json_object();

    if (!writer.file) {
        error_from_errno(err, "cannot write %s", path);
        return NULL;
    }
    int rc = store_run(store, "BEGIN", NULL, err);
    write_line(writer.file, json_pack("{s:i}", "ptxwatch_export", FORMAT));
    for (writer.kind = kinds; rc == 0 && writer.kind < kinds + COUNT(kinds); writer.kind++) {
        writer.count = 0;
        rc = store_visit(store, writer.kind->select, input, write_item, &writer, err);
        json_object_set_new(counts, writer.kind->plural, json_integer(writer.count));
    }
    write_line(writer.file, json_pack("{s:O}", "end", counts));
    bool failed = ferror(writer.file);
    if ((fclose(writer.file) != 0 || failed || (rc == 0 && rename(draft, path) < 0)) && rc == 0)
        rc = error_from_errno(err, "cannot write %s", path);
    unlink(draft);
    return rc < 0 ? NULL : json_incref(counts);
}

static const struct item_kind *kind_of(const json_t *line)
{
    for (const struct item_kind *kind = kinds; kind < kinds + COUNT(kinds); kind++)
        if (json_is_object(json_object_get(line, kind->name)))
            return kind;
    return NULL;
}

static int check_line(const json_t *line, bool is_first, struct error *err)
{
    const struct item_kind *kind = kind_of(line);
    AUTO_STRINGS struct strings keys = {0};

    if (is_first && json_get_integer(line, "ptxwatch_export") > FORMAT)
        return error_set(err, -EINVAL, "a newer ptxwatch wrote this; upgrade to import it");
    if (is_first && json_get_integer(line, "ptxwatch_export") < 1)
        return error_set(err, -EINVAL, "this is no export; make one with `ptxwatch export -o FILE`");
    if (!kind && !json_object_get(line, "ptxwatch_export") && !json_object_get(line, "end"))
        return error_set(err, -EINVAL, "this line is damaged; export the history again");
    if (!kind)
        return 0;
    strings_add_split(&keys, kind->strings, ' ');
    VEC_EACH (key, &keys)
        if (!json_get_string(json_object_get(line, kind->name), *key))
            return error_set(err, -EINVAL, "this %s has no %s; export the history again", kind->name, *key);
    return 0;
}

/* Gives {"known"} when the history has it already. */
static json_t *add_item(struct store *store, const struct item_kind *kind, json_t *item, struct error *err)
{
    json_object_set_new(item, "imported", json_true());
    json_object_del(item, "snapshot");
    if (kind != kinds) {
        json_auto_t *job = store_query(store, "SELECT id FROM job_records WHERE key = :job_key", item, err);
        json_t *id = json_object_get(json_array_get(job, 0), "id");

        json_object_set(item, "job_id", id ? id : json_null());
        json_object_set(json_object_get(item, "answer"), "job_id", id ? id : json_null());
    }
    json_auto_t *found = store_query(store, kind->find, item, err);
    if (!found || json_array_size(found))
        return found ? json_pack("{s:b}", "known", true) : NULL;
    return kind->save(store, item, err);
}

/* The input is {"lines", "counts"}. */
static json_t *add_lines(struct store *store, const json_t *input, struct error *err)
{
    json_t *counts = json_object_get(input, "counts");

    JSON_EACH (line, json_object_get(input, "lines")) {
        const struct item_kind *kind = kind_of(line);
        json_auto_t *added = add_item(store, kind, json_object_get(line, kind->name), err);
        const char *tally = json_get_bool(added, "known") ? "known" : kind->plural;

        if (!added)
            return NULL;
        json_object_set_new(counts, tally, json_integer(json_get_integer(counts, tally) + 1));
    }
    return json_true();
}

static int flush(struct store *store, json_t *batch, struct error *err)
{
    json_auto_t *done = store_transact(store, add_lines, batch, err);

    json_array_clear(json_object_get(batch, "lines"));
    usleep(PAUSE_US); /* so that the daemon can record a running build's jobs */
    return done ? 0 : err->code;
}

/* Imports the file through `batch`. With NULL for that, it only checks the lines. */
static int read_file(FILE *file, const char *path, struct store *store, json_t *batch, struct error *err)
{
    AUTO_FREE char *text = xrealloc(NULL, MOST_LINE_BYTES);
    json_t *lines = json_object_get(batch, "lines");
    bool ended = false;
    long number = 0;

    rewind(file);
    while (fgets(text, MOST_LINE_BYTES, file)) {
        if (++number > 1 && !text[strspn(text, " \t\r\n")] && text[0])
            continue;
        json_auto_t *line = json_loads(text + (starts_with(text, BYTE_ORDER_MARK) ? 3 : 0), 0, NULL);
        if (check_line(line, number == 1, err) < 0)
            return error_wrap(err, "%s:%ld", path, number);
        ended = json_object_get(line, "end");
        if (kind_of(line))
            json_array_append(lines, line);
        if (batch && (ended || json_array_size(lines) == ITEMS_IN_TRANSACTION) && flush(store, batch, err) < 0)
            return error_wrap(err, "%s, before line %ld", path, number);
    }
    return ended ? 0
                 : error_set(err, -EINVAL, "%s is cut short after line %ld; copy or export it again", path, number);
}

json_t *exchange_import(struct store *store, const json_t *input, struct error *err)
{
    AUTO_FREE char *path = file_named(input, err);

    if (!path)
        return NULL;
    json_auto_t *counts =
        json_pack("{s:i,s:i,s:i,s:i,s:i}", "jobs", 0, "searches", 0, "runs", 0, "tunings", 0, "known", 0);
    json_auto_t *batch = json_pack("{s:[],s:O}", "lines", "counts", counts);
    FILE *file = files_is_regular(path) ? fopen(path, "re") : NULL;

    if (!file) {
        error_set(err, -ENOENT, "cannot read %s; give a file that `ptxwatch export` wrote", path);
        return NULL;
    }
    bool imported = read_file(file, path, store, NULL, err) == 0 && read_file(file, path, store, batch, err) == 0;
    fclose(file);
    return imported ? json_incref(counts) : NULL;
}
