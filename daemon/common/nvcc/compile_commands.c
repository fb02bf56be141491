#include "nvcc/compile_commands.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
enum { MOST_SUBFOLDERS = 200 };

static bool is_entry_for(const json_t *entry, const char *base, const char *source, char **cwd)
{
    AUTO_FREE char *file = json_get_bytes(entry, "file");
    AUTO_FREE char *directory = json_get_bytes(entry, "directory");

    if (!file || !directory || !equals(path_base(file), path_base(source)))
        return false;
    AUTO_FREE char *folder = path_absolute(base, directory);
    AUTO_FREE char *path = path_resolve(folder, file);
    if (equals(path, source))
        *cwd = xstrdup(folder);
    return *cwd;
}

/* A file that can't be used is noted in `err`, and the search goes on. */
static json_t *look_in(const char *folder, const char *source, struct error *err)
{
    AUTO_FREE char *path = xformat("%s/compile_commands.json", folder);
    AUTO_TEXT struct text content = {0};
    json_error_t problem;

    if (!files_is_regular(path) || files_read(path, 512 * MIB, &content, err) < 0)
        return NULL;
    json_auto_t *entries =
        json_loads(content.data + (starts_with(content.data, BYTE_ORDER_MARK) ? 3 : 0), 0, &problem);
    if (!entries)
        error_set(err, -EINVAL, "%s:%d: %s; have the build system write it again", path, problem.line,
                  problem.text);
    JSON_EACH (entry, entries) {
        AUTO_FREE char *cwd = NULL;
        AUTO_STRINGS struct strings argv = {0};

        if (!is_entry_for(entry, folder, source, &cwd))
            continue;
        AUTO_FREE char *line = json_get_bytes(entry, "command");
        json_to_strings(json_object_get(entry, "arguments"), &argv);
        if (!argv.count && line)
            strings_add_shell_words(&argv, line);
        if (argv.count)
            return json_pack("{s:o,s:o}", "argv", json_of_strings(argv.at), "cwd", json_of_string(cwd));
        error_set(err, -EINVAL, "%s has no plain command for %s; give the command after --", path, source);
    }
    return NULL;
}

/* As in out/ or build/release/. */
static json_t *look_below(const char *folder, const char *source, int depth, struct error *err)
{
    struct dirent **entries = NULL;
    json_t *found = look_in(folder, source, err);
    int count = found || depth == 0 ? 0 : scandir(folder, &entries, NULL, alphasort);

    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        bool is_for_builds = strcasestr(name, "build") || equals(name, "out");
        AUTO_FREE char *inner = xformat("%s/%s", folder, name);

        if (!found && name[0] != '.' && entries[i]->d_type != DT_REG && (is_for_builds || i < MOST_SUBFOLDERS))
            found = look_below(inner, source, is_for_builds ? depth - 1 : 0, err);
        free(entries[i]);
    }
    free(entries);
    return found;
}

json_t *compile_commands_find(const char *source, const char *folder, struct error *err)
{
    AUTO_FREE char *above = xstrdup(source);

    error_set(err, -ENOENT,
              "no job has compiled %s, and no compile_commands.json near it lists it; give the command after --",
              source);
    json_t *found = folder ? look_below(folder, source, 2, err) : NULL;
    for (char *slash; !found && (slash = strrchr(above, '/')) && slash > above;) {
        *slash = '\0';
        found = look_below(above, source, 2, err);
    }
    return found;
}
