#include "nvcc/compile_commands.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
enum { MOST_SUBFOLDERS = 200 };

/* The file at which a search stopped. */
struct database {
    char *folder;
    json_t *entries;
    json_t *wanted; /* {"argv", "cwd"} of the source that was looked for */
};

static void database_fini(struct database *database)
{
    free(database->folder);
    json_decref(database->entries);
    json_decref(database->wanted);
}

/* Adds the word at `at` without its quoting. Returns its end, or NULL when a double quote is never closed. */
static const char *read_word(const char *at, struct text *word)
{
    bool is_quoted = false;

    while (*at && (is_quoted || !isspace((unsigned char)*at))) {
        /* The format knows no single quotes, but Meson writes them, and clang reads them. */
        const char *closing = *at == '\'' && !is_quoted ? strchr(at + 1, '\'') : NULL;

        if (closing) {
            text_add(word, at + 1, (size_t)(closing - at - 1));
            at = closing + 1;
        } else if (*at == '"') {
            is_quoted = !is_quoted;
            at++;
        } else if (*at == '\\' && at[1] && (!is_quoted || strchr("\"\\$`", at[1]))) {
            text_add(word, at + 1, 1);
            /* CMake 3.25 leaves a dollar sign doubled, as it is in the Makefile. */
            at += starts_with(at, "\\$$") ? 3 : 2;
        } else {
            text_add(word, at++, 1);
        }
    }
    return is_quoted ? NULL : at;
}

bool compile_commands_split(const char *line, struct strings *argv)
{
    while (*(line += strspn(line, " \t\n\v\f\r"))) {
        AUTO_TEXT struct text word = {0};
        const char *end = read_word(line, &word);

        if (!end || bytes_among(line, (size_t)(end - line), "&& || ; | < > >> 2> 2>&1"))
            return false;
        strings_add_owned(argv, text_take(&word));
        line = end;
    }
    return true;
}

/* {"argv", "cwd"}, or NULL when the entry doesn't hold one plain command. */
static json_t *command_of(const json_t *entry, const char *folder)
{
    AUTO_FREE char *directory = json_get_bytes(entry, "directory");
    AUTO_FREE char *line = json_get_bytes(entry, "command");
    AUTO_STRINGS struct strings argv = {0};

    if (json_is_string_array(json_object_get(entry, "arguments")))
        json_to_strings(json_object_get(entry, "arguments"), &argv);
    if (!argv.count && line && !compile_commands_split(line, &argv))
        return NULL;
    if (!argv.count || !directory)
        return NULL;
    AUTO_FREE char *cwd = path_absolute(folder, directory);
    return json_pack("{s:o,s:o}", "argv", json_of_strings(argv.at), "cwd", json_of_string(cwd));
}

static bool is_entry_for(const json_t *entry, const char *folder, const char *source)
{
    AUTO_FREE char *file = json_get_bytes(entry, "file");
    AUTO_FREE char *directory = json_get_bytes(entry, "directory");

    if (!file || !equals(path_base(file), path_base(source)))
        return false;
    AUTO_FREE char *cwd = path_absolute(folder, directory ? directory : ".");
    AUTO_FREE char *path = path_resolve(cwd, file);
    return equals(path, source);
}

static json_t *read_entries(const char *path, struct error *err)
{
    AUTO_TEXT struct text content = {0};
    json_error_t problem;

    if (files_read(path, 512 * MIB, &content, err) < 0)
        return NULL;
    /* Build systems copy the bytes of paths and flags into the file, whether they are UTF-8 or not. */
    json_auto_t *unicode = json_of_bytes(text_string(&content), content.length);
    const char *text = json_string_value(unicode);
    json_auto_t *entries = json_loads(text + (starts_with(text, BYTE_ORDER_MARK) ? 3 : 0), 0, &problem);

    if (json_is_array(entries))
        return json_incref(entries);
    error_set(err, -EINVAL, "%s:%d: %s; have the build system write it again, or give the command after --", path,
              entries ? 1 : problem.line, entries ? "it isn't a list of commands" : problem.text);
    return NULL;
}

/*
 * Returns 1 when the folder's file lists the source, and 0 when the search goes on. A broken file is an error: it
 * may be the right one, and another folder's would give the flags of another configuration.
 */
static int look_in(const char *folder, const char *source, struct database *found, struct error *err)
{
    AUTO_FREE char *path = xformat("%s/compile_commands.json", folder);
    bool is_listed = false;

    if (!files_is_regular(path))
        return 0;
    json_auto_t *entries = read_entries(path, err);
    if (!entries)
        return err->code;
    JSON_EACH (entry, entries) {
        if (!is_entry_for(entry, folder, source))
            continue;
        is_listed = true;
        json_t *wanted = command_of(entry, folder);
        if (wanted) {
            *found = (struct database){xstrdup(folder), json_incref(entries), wanted};
            return 1;
        }
    }
    if (is_listed)
        return error_set(err, -EINVAL, "%s has no plain command for %s; give the command after --", path, source);
    return 0;
}

/* Also looks in subfolders, and deeper in those such as out/ and build/, to find build/release/. */
static int look_below(const char *folder, const char *source, int depth, struct database *found, struct error *err)
{
    struct dirent **entries = NULL;
    int rc = look_in(folder, source, found, err);
    int count = rc || depth == 0 ? 0 : scandir(folder, &entries, NULL, alphasort);

    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        bool is_for_builds = strcasestr(name, "build") || equals(name, "out");
        AUTO_FREE char *inner = xformat("%s/%s", folder, name);

        if (!rc && name[0] != '.' && entries[i]->d_type != DT_REG && (is_for_builds || i < MOST_SUBFOLDERS))
            rc = look_below(inner, source, is_for_builds ? depth - 1 : 0, found, err);
        free(entries[i]);
    }
    free(entries);
    return rc;
}

static bool find_database(const char *source, const char *folder, struct database *found, struct error *err)
{
    AUTO_FREE char *above = xstrdup(source);
    int rc = folder ? look_below(folder, source, 2, found, err) : 0;

    for (char *slash; !rc && (slash = strrchr(above, '/')) && slash > above;) {
        *slash = '\0';
        rc = look_below(above, source, 2, found, err);
    }
    if (!rc)
        error_set(
            err, -ENOENT,
            "no job has compiled %s, and no compile_commands.json near it lists it; give the command after --",
            source);
    return rc > 0;
}

json_t *compile_commands_find(const char *source, const char *folder, struct error *err)
{
    struct database database = {0};
    json_t *command = find_database(source, folder, &database, err) ? json_incref(database.wanted) : NULL;

    database_fini(&database);
    return command;
}

json_t *compile_commands_all(const char *source, const char *folder)
{
    struct database database = {0};
    struct error ignored;
    json_t *commands = json_array();

    find_database(source, folder, &database, &ignored);
    JSON_EACH (entry, database.entries) {
        json_t *command = command_of(entry, database.folder);

        if (command)
            json_array_append_new(commands, command);
    }
    database_fini(&database);
    return commands;
}
