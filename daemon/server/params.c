#include "server/params.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

int params_check_keys(const json_t *params, const char *known, struct error *err)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)params, key, value)
        if (!among(key, known))
            return error_set(err, -EINVAL, "unknown parameter '%.100s'; this method takes: %s", key, known);
    return 0;
}

int params_check_command(const json_t *params, struct error *err)
{
    const json_t *argv = json_object_get(params, "argv");
    json_t *variables = json_get_present(params, "env"), *value;
    AUTO_FREE char *cwd = json_get_bytes(params, "cwd");
    struct stat status;
    const char *name;

    if (!json_is_string_array(argv) || !json_string_length(json_array_get(argv, 0)))
        return error_set(err, -EINVAL, "argv must be an array of strings, the program first");
    if (!starts_with(cwd, "/"))
        return error_set(err, -EINVAL, "cwd must be the absolute path of the folder to run in");
    if (stat(cwd, &status) < 0 || !S_ISDIR(status.st_mode))
        return error_set(err, -EINVAL, "cwd %s is not a folder", cwd);
    if (variables && !json_is_object(variables))
        return error_set(err, -EINVAL, "env must be an object of NAME: VALUE");
    json_object_foreach (variables, name, value)
        if (!json_is_string(value) || !name[0] || strchr(name, '='))
            return error_set(err, -EINVAL, "env: '%.100s' needs a name without '=' and a string as its value",
                             name);
    return 0;
}
