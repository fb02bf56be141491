#include "server/params.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* What a parameter should have been, or NULL when it will do. A name has one type in every method. */
static const char *expected_of(const char *key, const json_t *value)
{
    if (among(key, "folder file dump repro") && !starts_with(json_string_value(value), "/"))
        return "an absolute path";
    if (among(key, "key source kernel outcome host since until sort metric match previous baseline name project"
                   " arch commit") &&
        !json_is_string(value))
        return "a string";
    if (among(key, "limit offset newest most_kernels") && !json_is_integer(value))
        return "a whole number";
    if (among(key, "max_cpu_s max_code_bytes") && json_number_value(value) <= 0)
        return "a number above zero";
    if (among(key, "env limits options tolerances launch verify profile accepted") && !json_is_object(value))
        return "an object";
    if (among(key, "kinds used") && !json_is_string_array(value))
        return "an array of strings";
    return among(key, "brief builds known exhaustive progress") && !json_is_boolean(value) ? "true or false" : NULL;
}

int params_check(const json_t *params, const char *known, struct error *err)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)params, key, value) {
        const char *expected = json_is_null(value) ? NULL : expected_of(key, value);

        if (!among(key, known))
            return error_set(err, -EINVAL, "unknown parameter '%.100s'; this method takes: %s", key, known);
        if (expected)
            return error_set(err, -EINVAL, "%s must be %s", key, expected);
    }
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
    json_object_foreach (variables, name, value)
        if (!json_is_string(value) || !name[0] || strchr(name, '='))
            return error_set(err, -EINVAL, "env: '%.100s' needs a name without '=' and a string as its value",
                             name);
    return 0;
}
