#include "protocol/options.h"

#include <errno.h>
#include <string.h>

static void store(json_t *options, const struct option_spec *spec, const char *value)
{
    if (spec->form != OPTION_VALUES) {
        json_object_set_new(options, spec->name, value ? json_of_string(value) : json_true());
        return;
    }
    if (!json_object_get(options, spec->name))
        json_object_set_new(options, spec->name, json_array());
    json_array_append_new(json_object_get(options, spec->name), json_of_string(value));
}

int options_read(char ***words, const struct option_spec *specs, json_t *options, struct error *err)
{
    for (; starts_with(**words, "-") && !equals(**words, "--"); (*words)++) {
        const char *word = equals(**words, "-h")   ? "--help"
                           : equals(**words, "-o") ? "--output"
                                                   : **words,
                   *equal = strchrnul(word, '=');
        const struct option_spec *spec = specs;

        while (spec->name &&
               !(starts_with(word, "--") && bytes_among(word + 2, (size_t)(equal - word - 2), spec->name)))
            spec++;
        if (!spec->name)
            return error_set(err, -EINVAL, "unknown option '%.*s'", (int)(equal - word), word);
        if (*equal && spec->form == OPTION_FLAG)
            return error_set(err, -EINVAL, "--%s takes no value", spec->name);
        if (!*equal && spec->form != OPTION_FLAG && !(*words)[1])
            return error_set(err, -EINVAL, "--%s needs a value", spec->name);
        store(options, spec, *equal ? equal + 1 : spec->form != OPTION_FLAG ? *++*words : NULL);
    }
    return 0;
}
