#include "probe/workload.h"

#include "nvcc/demangle.h"

#include <string.h>

/*
 * A name without its namespaces and without the suffixes of its numbers, as a person may write it. So overloads and
 * namesakes share it, which can only keep a kernel that might have gone. The caller frees it.
 */
static char *key_of(const char *name)
{
    AUTO_FREE char *comparable = demangle_comparable(name), *bare = demangle_without_signature(comparable);
    const char *start = bare + strcspn(bare, "<");
    struct text key = {0};

    while (start > bare && start[-1] != ':')
        start--;
    for (const char *at = start; *at; at++) {
        size_t digits = at > start && strchr("<,) -", at[-1]) ? strspn(at, "0123456789") : 0;

        text_add(&key, at, digits ? digits : *at != ' ');
        at += digits ? digits + strspn(at + digits, "uUlL") - 1 : 0;
    }
    return text_take(&key);
}

void workload_init(struct workload *workload, const json_t *names)
{
    AUTO_STRINGS struct strings all = {0};

    *workload = (struct workload){0};
    json_to_strings(names, &all);
    VEC_EACH (name, &all) {
        AUTO_FREE char *key = key_of(*name);

        table_set_index(&workload->names, key, strlen(key), 0);
        strings_add(&workload->keys, key);
    }
}

bool workload_ran(const struct workload *workload, const char *symbol)
{
    AUTO_FREE char *key = key_of(symbol);

    return table_get_index(&workload->names, key, strlen(key)) == 0 ||
           table_get_index(&workload->names, key, strcspn(key, "<")) == 0;
}

void workload_list_strangers(const struct workload *workload, const kernel_list *kernels, struct strings *strangers)
{
    struct table keys = {0}, templates = {0};

    VEC_EACH (kernel, kernels) {
        AUTO_FREE char *key = key_of(kernel->symbol);

        table_set_index(&keys, key, strlen(key), 0);
        table_set_index(&templates, key, strcspn(key, "<"), 0);
    }
    VEC_EACH (key, &workload->keys)
        if (strchr(*key, '<') && table_get_index(&templates, *key, strcspn(*key, "<")) == 0 &&
            table_get_index(&keys, *key, strlen(*key)) < 0)
            strings_add(strangers, *key);
    table_fini(&keys);
    table_fini(&templates);
}

void workload_fini(struct workload *workload)
{
    strings_fini(&workload->keys);
    table_fini(&workload->names);
}
