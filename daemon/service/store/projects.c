#include "store/projects.h"

#include "base/checkout.h"
#include "base/path.h"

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

/* The deepest folder that holds the source and the command's folder, or else the source's first of its own. */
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

static int refuse_choice(const json_t *rows, const json_t *input, struct error *err)
{
    enum { MOST_NAMED = 6 };
    const char *project = json_get_string(input, "project"), *host = json_get_string(input, "host");
    AUTO_TEXT struct text known = {0};

    JSON_EACH (row, rows)
        if (row_index < MOST_NAMED)
            text_printf(&known, "%s%s on %s", row_index ? ", " : "", json_get_string(row, "project"),
                        json_get_string(row, "host"));
    return error_set(err, -ENOENT, "the history has no compile%s%s%s%s; it has %s%s", project ? " of " : "",
                     project ? project : "", host ? " on " : "", host ? host : "",
                     known.length ? known.data : "no project yet",
                     json_array_size(rows) > MOST_NAMED ? " and more" : "");
}

json_t *projects_rank(struct store *store, const json_t *input, struct error *err)
{
    static const char sql[] =
        "WITH shares AS (SELECT project_name AS project, host, sum(cpu_s) AS share FROM job_records j"
        "  JOIN commands c ON c.id = j.command_id WHERE build = :build GROUP BY 1, 2),"
        " costliest AS (SELECT project, host, file, max(coalesce(cpu_s, 0)) FROM full_build_jobs GROUP BY 1, 2)"
        " SELECT f.*, file AS costliest,"
        "  coalesce(:project, project) = project AND coalesce(:host, host) = host AS is_asked_for"
        " FROM full_builds f JOIN costliest USING (project, host) LEFT JOIN shares USING (project, host)"
        " ORDER BY is_asked_for DESC, share DESC, project IS :origin DESC,"
        "  (instr(:folder || '/', project || '/') IS 1) * length(project) DESC,"
        "  imported, build IS NULL, cpu_s DESC";
    AUTO_FREE char *folder = json_get_bytes(input, "folder"),
                   *inside = folder ? path_absolute(folder, "file") : NULL;
    json_auto_t *values = json_copy((json_t *)input);
    struct checkout checkout = {0};

    if (inside)
        checkout_find(&checkout, inside);
    json_set_string(values, "origin", checkout.project);
    checkout_fini(&checkout);
    json_auto_t *rows = store_query(store, sql, values, err);
    if (rows && (json_get_present(input, "project") || json_get_present(input, "host")) &&
        !json_get_integer(json_array_get(rows, 0), "is_asked_for")) {
        refuse_choice(rows, input, err);
        return NULL;
    }
    return json_incref(rows);
}
