#include "store/host_commands.h"

#include "base/blobs.h"

#include <string.h>

static int add_command(struct store *store, const json_t *command, const json_t *input, struct error *err)
{
    static const char remove_earlier[] = "DELETE FROM host_commands WHERE build_key = :key AND host = :host"
                                         " AND digest = :digest AND started_at < :since";
    static const char add[] =
        "INSERT INTO host_commands VALUES (NULL, :key, :host, :started_at, :digest, :cwd, :argv)";
    json_auto_t *values = json_object();

    json_copy_keys(values, command, "cwd argv");
    AUTO_FREE char *text = json_line(values);
    json_set_string(values, "digest", blobs_digest(text, strlen(text)).hex);
    json_copy_keys(values, command, "started_at");
    json_copy_keys(values, input, "key host since");
    return store_run(store, remove_earlier, values, err) < 0 ? err->code : store_run(store, add, values, err);
}

static bool is_well_formed(const json_t *input)
{
    const json_t *commands = json_object_get(input, "commands");

    JSON_EACH (command, commands)
        if (!json_get_string(command, "started_at") || !json_get_string(command, "cwd") ||
            !json_is_string_array(json_object_get(command, "argv")) ||
            !json_array_size(json_object_get(command, "argv")))
            return false;
    return json_is_array(commands) && json_get_string(input, "key") && json_get_string(input, "host");
}

json_t *host_commands_add(struct store *store, const json_t *input, struct error *err)
{
    if (!is_well_formed(input)) {
        error_set(err, -EINVAL,
                  "exec.host_commands is for ptxwatch's own use; run the build under `ptxwatch exec`");
        return NULL;
    }
    JSON_EACH (command, json_object_get(input, "commands"))
        if (add_command(store, command, input, err) < 0)
            return NULL;
    return json_true();
}

json_t *host_commands_of_build(struct store *store, const json_t *input, struct error *err)
{
    return store_query(store,
                       "SELECT cwd, argv FROM builds b CROSS JOIN host_commands c ON build_key = b.key"
                       " AND c.host = b.host WHERE b.id = :id ORDER BY c.started_at, c.id",
                       input, err);
}
