#include "store/projects.h"

#include "base/checkout.h"
#include "base/path.h"
#include "store/lookup.h"

#include <string.h>

/* Folders that unrelated things share, and so are nobody's project. */
#define SHARED_FOLDERS "/ /tmp /var /var/tmp /dev /dev/shm /home /opt /mnt /usr /usr/local /usr/src"

struct compile_origin projects_origin_of(const json_t *job)
{
    return (struct compile_origin){json_get_string(job, "project"), json_get_string(job, "file"),
                                   json_get_string(job, "flags"), json_get_string(job, "source"),
                                   json_get_string(job, "cwd")};
}

bool projects_is_incidental(const struct compile_origin *compile)
{
    return strstr(compile->cwd, "/CMakeFiles/CMakeScratch/") || strstr(compile->cwd, "/CMakeFiles/CMakeTmp") ||
           ends_with(compile->cwd, "/CompilerIdCUDA") || strstr(compile->source, "/meson-private/") ||
           (compile->flags && among("-E", compile->flags));
}

/* The deepest folder that holds both the source and the command's folder. Where that is a shared folder, it is the
 * first one on the way to the source that isn't. */
static char *folder_outside_checkouts(const char *source, const char *cwd)
{
    char *found = NULL;

    for (const char *slash = source; (slash = strchr(slash + 1, '/'));) {
        AUTO_FREE char *folder = xstrndup(source, (size_t)(slash - source));

        if (among(folder, SHARED_FOLDERS))
            continue;
        if (found && !path_holds(folder, cwd))
            break;
        free(found);
        found = xstrdup(folder);
    }
    return found;
}

char *projects_name(const struct compile_origin *compile)
{
    if (!compile->file || !starts_with(compile->source, "/") || !compile->cwd || projects_is_incidental(compile))
        return NULL;
    if (compile->project && compile->project[0])
        return xstrdup(compile->project);
    AUTO_FREE char *below_root = xformat("/%s", compile->file);
    if (ends_with(compile->source, below_root))
        return xstrndup(compile->source, strlen(compile->source) - strlen(below_root));
    return folder_outside_checkouts(compile->source, compile->cwd);
}

enum projects_verdict projects_locate(const char *project, const char *repository, const char *path)
{
    enum projects_verdict verdict = PROJECTS_UNKNOWN;
    struct checkout checkout;

    if (!project || !starts_with(path, "/"))
        return verdict;
    checkout_find(&checkout, path);
    if (checkout.root ? equals(checkout.root, project) : path_holds(project, path))
        verdict = PROJECTS_INSIDE;
    else if (checkout.repository)
        verdict = (repository ? equals(checkout.repository, repository) : equals(checkout.project, project))
                      ? PROJECTS_INSIDE
                      : PROJECTS_OUTSIDE;
    checkout_fini(&checkout);
    return verdict;
}

int projects_enter(struct store *store, json_t *job, struct error *err)
{
    /* Up to format 4 a job had only the last word. Such jobs keep it from a repository that they aren't of. */
    static const char add[] =
        "INSERT INTO repositories SELECT :repository, iif("
        " EXISTS (SELECT 1 FROM repositories WHERE project = :word) OR"
        " EXISTS (SELECT 1 FROM (SELECT max(source) AS source FROM commands WHERE project_name = :word GROUP BY "
        "cwd)"
        "         WHERE NOT lies_in(:word, :repository, source)), :repository, :word) RETURNING project";
    const char *repository = json_get_string(job, "repository");

    if (!repository)
        return 0;
    json_auto_t *values = json_pack("{s:s,s:s}", "repository", repository, "word", path_base(repository));
    json_auto_t *row =
        store_query_one(store, "SELECT project FROM repositories WHERE address = :repository", values, err);
    if (!row && err->code == -ENOENT)
        row = store_query_one(store, add, values, err);
    return row ? json_object_set(job, "project", json_object_get(row, "project")) : err->code;
}

static int refuse_choice(const json_t *rows, const char *project, const char *host, struct error *err)
{
    enum { MOST_NAMED = 6 };
    AUTO_TEXT struct text known = {0};

    JSON_EACH (row, rows)
        if (row_index < MOST_NAMED)
            text_printf(&known, "%s%s on %s", row_index ? ", " : "", json_get_string(row, "project"),
                        json_get_string(row, "host"));
    return error_set(err, -ENOENT, "the history has no compile%s%s%s%s; it has %s%s%s", project ? " of " : "",
                     project ? project : "", host ? " on " : "", host ? host : "",
                     known.length ? known.data : "no project yet",
                     json_array_size(rows) > MOST_NAMED ? " and more" : "",
                     known.length ? "; choose with --project and --host" : "");
}

/* A new object with the "project" and the "repository" of the checkout that holds the folder, or null for none. */
static json_t *checkout_of(struct store *store, const char *folder, struct error *err)
{
    AUTO_FREE char *inside = path_absolute(folder ? folder : "/", "file");
    json_auto_t *values = json_object();
    struct checkout checkout;

    checkout_find(&checkout, inside);
    json_set_string(values, "project", checkout.project ? checkout.project : checkout.root);
    json_set_string(values, "repository", checkout.repository);
    json_set_string(values, "root", checkout.root);
    checkout_fini(&checkout);
    return store_query_one(
        store, "SELECT " PROJECTS_NAME_SQL " AS project, :repository AS repository, :root AS root", values, err);
}

json_t *projects_rank(struct store *store, const json_t *input, struct error *err)
{
    /* A project whose compiles all failed has no full build. */
    static const char sql[] =
        "WITH shares AS (SELECT project_name AS project, host, sum(cpu_s) AS share FROM job_records j"
        "  JOIN commands c ON c.id = j.command_id WHERE build = :build GROUP BY 1, 2),"
        " costliest AS (SELECT project, host, file, max(coalesce(cpu_s, 0)) FROM full_build_jobs GROUP BY 1, 2),"
        " known AS (SELECT project, host FROM costliest UNION SELECT project, host FROM job_projects"
        "  WHERE project IS NOT NULL AND job_id IN (SELECT job_id FROM searches"
        "   UNION ALL SELECT * FROM (SELECT id FROM job_records ORDER BY id DESC LIMIT 500)))"
        " SELECT project, host, jobs, stopped, cpu_s, code_bytes, largest_bytes, started_at, build,"
        "  file AS costliest, coalesce(address, iif(project IS :own, :repository, NULL)) AS repository,"
        "  coalesce(:project, project) IN (project, address) IS 1 AND coalesce(:host, host) = host AS is_asked_for,"
        "  project IN (:own, :root) IS 1 AS is_own"
        " FROM known LEFT JOIN full_builds USING (project, host) LEFT JOIN costliest USING (project, host)"
        "  LEFT JOIN shares USING (project, host) LEFT JOIN repositories USING (project)"
        " ORDER BY is_asked_for DESC, share DESC, project IS :own DESC,"
        "  (instr(:folder || '/', project || '/') IS 1) * length(project) DESC,"
        "  jobs IS NULL, imported, build IS NULL, cpu_s DESC";
    AUTO_FREE char *folder = json_get_bytes(input, "folder");
    json_auto_t *values = json_copy((json_t *)input), *here = checkout_of(store, folder, err);
    const char *project = json_get_string(input, "project"), *host = json_get_string(input, "host"),
               *own = json_get_string(here, "project");
    json_auto_t *build = json_get_present(input, "build") ? lookup_build(store, input, err) : json_object();

    json_object_set(values, "build", json_object_get(build, "id"));
    json_set_string(values, "own", own);
    json_copy_keys(values, here, "repository root");
    json_auto_t *rows = here && build ? store_query(store, sql, values, err) : NULL;
    const json_t *best = json_array_get(rows, 0);
    bool is_foreign =
        own && !project && !host && !json_get_present(input, "build") && !json_get_integer(best, "is_own");
    if (rows && is_foreign && !best)
        return json_pack("[O]", here);
    if (rows && (is_foreign || ((project || host) && !json_get_integer(best, "is_asked_for")))) {
        refuse_choice(rows, is_foreign ? own : project, host, err);
        return NULL;
    }
    return json_incref(rows);
}
