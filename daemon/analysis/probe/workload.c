#include "probe/workload.h"

#include "nvcc/demangle.h"

#include <string.h>

/* Overloads share it, which can only keep a kernel that might have gone. The caller frees it. */
static char *key_of(const char *name)
{
    AUTO_FREE char *comparable = demangle_comparable(name), *bare = demangle_without_signature(comparable);
    struct text key = {0};

    text_add_replacing(&key, bare, " ", "");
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
    }
}

bool workload_ran(const struct workload *workload, const char *symbol)
{
    AUTO_FREE char *key = key_of(symbol);

    return table_get_index(&workload->names, key, strlen(key)) == 0 ||
           table_get_index(&workload->names, key, strcspn(key, "<")) == 0;
}

void workload_fini(struct workload *workload)
{
    table_fini(&workload->names);
}
