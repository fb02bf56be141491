#include "store/functions.h"

#include "nvcc/demangle.h"
#include "store/projects.h"

static const char *text_of(sqlite3_value *value)
{
    return (const char *)sqlite3_value_text(value);
}

static void shorten(sqlite3_context *context, int count, sqlite3_value **values)
{
    json_auto_t *kernels = json_pack("[{s:o}]", "name", json_of_string(text_of(values[0])));

    (void)count;
    demangle_shorten_all(kernels, "name");
    sqlite3_result_text(context, json_get_string(json_array_get(kernels, 0), sqlite3_user_data(context)), -1,
                        SQLITE_TRANSIENT);
}

static void project_of(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct compile_origin compile = {text_of(values[0]), text_of(values[1]), text_of(values[2]), text_of(values[3]),
                                     text_of(values[4])};

    (void)count;
    sqlite3_result_text(context, projects_name(&compile), -1, free);
}

/* lies_in(project, repository, path) is 1 or 0, or NULL where the files on this machine don't tell. */
static void lies_in(sqlite3_context *context, int count, sqlite3_value **values)
{
    enum projects_verdict verdict = projects_locate(text_of(values[0]), text_of(values[1]), text_of(values[2]));

    (void)count;
    if (verdict != PROJECTS_UNKNOWN)
        sqlite3_result_int(context, verdict == PROJECTS_INSIDE);
}

void functions_register(sqlite3 *db)
{
    sqlite3_create_function(db, "short_name", 1, SQLITE_UTF8, "short_name", shorten, NULL, NULL);
    sqlite3_create_function(db, "template_of", 1, SQLITE_UTF8, "template", shorten, NULL, NULL);
    sqlite3_create_function(db, "project_of", 5, SQLITE_UTF8, NULL, project_of, NULL, NULL);
    sqlite3_create_function(db, "lies_in", 3, SQLITE_UTF8, NULL, lies_in, NULL, NULL);
}
