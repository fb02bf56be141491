#include "insight/pairing.h"

#include <string.h>

void pairing_index_under(json_t *index, const char *key, json_t *item)
{
    if (!json_object_get(index, key))
        json_object_set_new(index, key, json_array());
    json_array_append(json_object_get(index, key), item);
}

json_t *pairing_index_compiles(const json_t *compiles)
{
    json_t *index = json_object();

    JSON_EACH (compile, compiles)
        if (json_get_string(compile, "file"))
            pairing_index_under(index, json_get_string(compile, "file"), compile);
    return index;
}

json_t *pairing_extra_flags(const char *flags, const char *others)
{
    AUTO_STRINGS struct strings words = {0}, other_words = {0};
    json_t *extra = json_array();

    strings_add_shell_words(&words, flags ? flags : "");
    strings_add_shell_words(&other_words, others ? others : "");
    VEC_EACH (word, &words)
        if (!strings_contain(&other_words, *word))
            json_array_append_new(extra, json_of_string(*word));
    return extra;
}

json_t *pairing_find_compile(const json_t *index, const json_t *compile)
{
    const json_t *candidates = json_object_get(index, json_get_string(compile, "file"));
    const char *flags = json_get_string(compile, "flags");
    size_t fewest = SIZE_MAX;
    json_t *nearest = NULL;

    JSON_EACH (other, candidates)
        if (equals(flags, json_get_string(other, "flags")))
            nearest = other;
    JSON_EACH (other, nearest ? NULL : candidates) {
        json_auto_t *added = pairing_extra_flags(flags, json_get_string(other, "flags"));
        json_auto_t *removed = pairing_extra_flags(json_get_string(other, "flags"), flags);

        if (json_array_size(added) + json_array_size(removed) < fewest) {
            fewest = json_array_size(added) + json_array_size(removed);
            nearest = other;
        }
    }
    return nearest;
}

const char *pairing_kernel_name(const json_t *kernel)
{
    const char *name = json_get_string(kernel, json_object_get(kernel, "kernel") ? "kernel" : "name");

    return name ? name : "";
}

static char *kernel_key(const json_t *kernel)
{
    const char *arch = json_get_string(kernel, "arch");

    return xformat("%s %s", arch ? arch : "", pairing_kernel_name(kernel));
}

json_t *pairing_kernels(const json_t *old_kernels, const json_t *new_kernels)
{
    json_auto_t *unpaired = json_object();
    json_t *pairs = json_array(), *namesakes;
    const char *name;

    JSON_EACH (kernel, old_kernels) {
        AUTO_FREE char *key = kernel_key(kernel);

        pairing_index_under(unpaired, key, kernel);
    }
    JSON_EACH (kernel, new_kernels) {
        AUTO_FREE char *key = kernel_key(kernel);

        namesakes = json_object_get(unpaired, key);
        json_array_append_new(pairs, json_pack("[O?,O]", json_array_get(namesakes, 0), kernel));
        json_array_remove(namesakes, 0);
    }
    json_object_foreach (unpaired, name, namesakes)
        JSON_EACH (kernel, namesakes)
            json_array_append_new(pairs, json_pack("[O,n]", kernel));
    return pairs;
}
