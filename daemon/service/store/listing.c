#include "store/listing.h"

#include "store/lookup.h"

#include <time.h>

/* A filter that leaves at most this many jobs leads the query. Otherwise its jobs are dense enough to scan for. */
#define FEW "5000"

#define KERNEL_NAMES "SELECT id FROM kernel_names WHERE instr(name, :kernel) OR symbol = :kernel"
#define TARGETS "SELECT value FROM json_each(:target_ids)"
#define LINKS "SELECT value FROM json_each(:link_ids)"
#define JOB_IDS "SELECT id FROM job_records WHERE "
#define OUTCOMES "ok error memory_limit time_limit cpu_limit crashed cancelled lost"

static const struct filter {
    const char *key, *ids, *test;
} filters[] = {
    {"build", JOB_IDS "build = :build", "+build = :build"},
    {"source", JOB_IDS "target_id IN (" TARGETS ") UNION ALL " JOB_IDS "command_id IN (" LINKS ")",
     "(+target_id IN (" TARGETS ") OR +command_id IN (" LINKS "))"},
    {"outcome", JOB_IDS "outcome IN (SELECT value FROM json_each(:outcome))",
     "+outcome IN (SELECT value FROM json_each(:outcome))"},
    {"since", JOB_IDS "started_at >= :since AND started_at < :until",
     "started_at >= :since AND started_at < :until"},
    {"kernel", "SELECT job_id FROM kernel_records WHERE name_id IN (" KERNEL_NAMES ")",
     "EXISTS (SELECT 1 FROM kernel_records WHERE job_id = j.id AND +name_id IN (" KERNEL_NAMES "))"},
    {"host", JOB_IDS "command_id IN (SELECT id FROM commands WHERE host = :host)",
     "(SELECT host FROM commands WHERE id = command_id) = :host"},
};

static const char *const sorts[][2] = {
    {"wall", "wall_s"},         {"time", "wall_s"},        {"cpu", "cpu_s"},       {"memory", "peak_bytes"},
    {"registers", "registers"}, {"spills", "spill_count"}, {"code", "code_bytes"}, {"started", "started_at"},
};

/* No column means by id. */
static int choose_order(struct store *store, const json_t *values, const char **column, struct error *err)
{
    const char *sort = json_get_string(values, "sort");

    *column = !sort && (json_get_present(values, "since") || lookup_has_imports(store)) ? "started_at" : NULL;
    if (equals(sort, "id"))
        return 0;
    for (size_t i = 0; sort && i < COUNT(sorts); i++) {
        if (equals(sort, sorts[i][0]) || equals(sort, sorts[i][1])) {
            *column = sorts[i][1];
            return 0;
        }
    }
    return sort ? error_set(
                      err, -EINVAL,
                      "cannot sort by '%s'; there are wall, cpu, memory, registers, spills, code, started and id",
                      sort)
                : 0;
}

static int read_outcomes(json_t *values, struct error *err)
{
    AUTO_STRINGS struct strings outcomes = {0};

    strings_add_split(&outcomes, json_get_string(values, "outcome"), ',');
    VEC_EACH (outcome, &outcomes)
        if (!among(*outcome, OUTCOMES))
            return error_set(err, -EINVAL, "'%s' is no outcome; there are " OUTCOMES, *outcome);
    return json_object_set_new(values, "outcome", json_of_strings(outcomes.at));
}

static int append_id(void *ids, json_t *row, struct error *err)
{
    (void)err;
    return json_array_append(ids, json_object_get(row, "id"));
}

/* Adds the targets that compile the files which "source" stands for, and the commands that link them. */
static int read_source(struct store *store, json_t *values, struct error *err)
{
    static const char targets[] = LOOKUP_TARGETS " UNION ALL " LOOKUP_LATER_TARGETS;
    static const char links[] = "SELECT id FROM commands WHERE output = :source AND +source IS NULL";
    json_auto_t *paths =
        lookup_paths(store, json_object_get(values, "source"), json_object_get(values, "cwd"), err);
    json_t *target_ids = json_array(), *link_ids = json_array();

    json_object_set_new(values, "target_ids", target_ids);
    json_object_set_new(values, "link_ids", link_ids);
    JSON_EACH (path, paths) {
        json_auto_t *names = json_pack("{s:O}", "source", path);

        lookup_name_source(names);
        if (store_visit(store, targets, names, append_id, target_ids, err) < 0 ||
            store_visit(store, links, names, append_id, link_ids, err) < 0)
            return err->code;
    }
    return paths ? 0 : err->code;
}

static int read_values(struct store *store, json_t *values, struct error *err)
{
    const json_t *limit = json_get_present(values, "limit");
    const char *key;
    json_t *value;

    if (limit && (json_integer_value(limit) < 1 || json_integer_value(limit) > LISTING_MOST_JOBS))
        return error_set(err, -EINVAL, "limit must be from 1 to %d; page with offset", LISTING_MOST_JOBS);
    json_object_foreach (values, key, value)
        if (among(key, "since until") && json_is_string(value) &&
            !strptime(json_string_value(value), "%Y-%m-%d", &(struct tm){0}))
            return error_set(err, -EINVAL,
                             "%s must be a date or a timestamp in UTC, as in 2026-01-31T09:30:00.000Z", key);
    if (json_get_present(values, "since") || json_get_present(values, "until")) {
        json_set_string(values, "since", json_get_string(values, "since") ? json_get_string(values, "since") : "0");
        json_set_string(values, "until", json_get_string(values, "until") ? json_get_string(values, "until") : "A");
    }
    if (json_get_present(values, "build")) {
        json_auto_t *build = lookup_build(store, values, err);

        if (json_object_set(values, "build", json_object_get(build, "id")) < 0)
            return err->code;
    }
    if (json_get_present(values, "source") && read_source(store, values, err) < 0)
        return err->code;
    return json_get_present(values, "outcome") ? read_outcomes(values, err) : 0;
}

static const struct filter *find_leader(struct store *store, const json_t *values)
{
    struct error err;

    for (const struct filter *filter = filters; filter < filters + COUNT(filters); filter++) {
        AUTO_FREE char *sql = xformat("%s LIMIT 1 OFFSET " FEW, filter->ids);
        json_auto_t *more = json_get_present(values, filter->key) ? store_query(store, sql, values, &err) : NULL;

        if (more && !json_array_size(more))
            return filter;
    }
    return NULL;
}

/* The page ends early with the job that reaches "most_kernels". */
static json_t *complete_page(struct store *store, const json_t *rows, const json_t *values, struct error *err)
{
    enum lookup_detail detail = json_get_bool(values, "brief") ? LOOKUP_BRIEF : LOOKUP_WHOLE;
    int64_t most_kernels = json_get_integer(values, "most_kernels"), kernels = 0;
    json_auto_t *page = json_array();

    JSON_EACH (row, rows) {
        json_auto_t *whole = lookup_complete(store, json_pack("[O]", row), detail, err);

        if (json_array_extend(page, whole) < 0)
            return NULL;
        kernels += (int64_t)json_array_size(json_object_get(row, "kernels"));
        if (most_kernels > 0 && kernels >= most_kernels)
            break;
    }
    return json_incref(page);
}

json_t *listing_jobs(struct store *store, const json_t *input, struct error *err)
{
    json_auto_t *values = json_copy((json_t *)input);
    AUTO_TEXT struct text sql = {0};
    const char *column;

    if (read_values(store, values, err) < 0 || choose_order(store, values, &column, err) < 0)
        return NULL;
    const struct filter *leader = find_leader(store, values);
    text_puts(&sql, "SELECT jobs.* FROM (SELECT id FROM job_records j ");
    if (leader || !column)
        text_printf(&sql, "NOT INDEXED WHERE %s%s%s", leader ? "id IN (" : "1", leader ? leader->ids : "",
                    leader ? ")" : "");
    else
        text_printf(&sql, "INDEXED BY jobs_by_%s WHERE 1", column);
    for (const struct filter *filter = filters; filter < filters + COUNT(filters); filter++)
        if (filter != leader && json_get_present(values, filter->key))
            text_printf(&sql, " AND %s", filter->test);
    column = column ? column : "id";
    text_printf(
        &sql,
        " AND %s IS NOT NULL AND +outcome IS NOT NULL AND +id <= coalesce(:newest, id) ORDER BY %s DESC, id DESC"
        " LIMIT coalesce(:limit, 50) OFFSET coalesce(:offset, 0)) page CROSS JOIN jobs ON jobs.id = page.id"
        " ORDER BY jobs.%s DESC, jobs.id DESC",
        column, column, column);
    json_auto_t *rows = store_query(store, sql.data, values, err);
    return rows ? complete_page(store, rows, values, err) : NULL;
}
