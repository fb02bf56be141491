#include "launch_options.h"

#include "ask.h"
#include "base/path.h"

#include <string.h>

#define PLAIN_OPTIONS "kernel grid block cluster shared rtol device cold"

static json_t *with_absolute_files(const json_t *specs)
{
    AUTO_FREE char *cwd = path_current();
    AUTO_STRINGS struct strings given = {0};
    json_t *array = json_array();

    json_to_strings(specs, &given);
    VEC_EACH (spec, &given) {
        AUTO_TEXT struct text whole = {0};
        const char *rest = *spec;

        for (const char *mark; (mark = strstr(rest, "=@")); rest = mark + 2)
            text_printf(&whole, "%.*s=@%s%s", (int)(mark - rest), rest, mark[2] == '/' ? "" : cwd,
                        mark[2] == '/' ? "" : "/");
        text_puts(&whole, rest);
        json_array_append_new(array, json_of_string(whole.data));
    }
    return array;
}

json_t *launch_options_json(const struct invocation *invocation)
{
    json_t *launch = json_object();

    json_copy_keys(launch, invocation->options, PLAIN_OPTIONS);
    if (json_object_get(invocation->options, "arg"))
        json_object_set_new(launch, "args", with_absolute_files(json_object_get(invocation->options, "arg")));
    if (json_object_get(invocation->options, "symbol"))
        json_object_set_new(launch, "symbols", with_absolute_files(json_object_get(invocation->options, "symbol")));
    AUTO_FREE char *captured = json_get_bytes(invocation->options, "launch");
    if (captured)
        json_object_set_new(launch, "captured", absolute_path(captured));
    json_object_set(launch, "types", json_object_get(invocation->options, "type"));
    return launch;
}

char *launch_options_text(const json_t *launch)
{
    struct text line = {0};
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)launch, key, value) {
        AUTO_STRINGS struct strings words = {0};

        if (json_is_string(value) && !equals(key, "kernel"))
            strings_add(&words, json_string_value(value));
        json_to_strings(value, &words);
        VEC_EACH (word, &words) {
            text_printf(&line, "%s--%.*s ", line.length ? " " : "", (int)strlen(key) - json_is_array(value), key);
            text_add_shell_word(&line, *word);
        }
    }
    return text_take(&line);
}
