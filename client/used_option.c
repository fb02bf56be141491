#include "used_option.h"

#include "protocol/used_list.h"

#include <errno.h>

/* An empty list would say that every kernel may go. */
static int add_file(json_t *names, const char *path, struct error *err)
{
    struct used_list list = {0};
    int rc = used_list_read(&list, path, err);

    if (rc == 0 && !list.entries.count)
        rc = error_set(err, -EINVAL, "%s names no kernel; write it with `ptxwatch capture --used FILE -- PROGRAM`",
                       path);
    VEC_EACH (entry, &list.entries)
        json_array_append_new(names, json_of_string(entry->name));
    used_list_fini(&list);
    return rc;
}

int used_option_add(const struct invocation *invocation, json_t *params, struct error *err)
{
    AUTO_STRINGS struct strings paths = {0};
    json_auto_t *names = json_array();

    json_to_strings(json_object_get(invocation->options, "used"), &paths);
    VEC_EACH (path, &paths)
        if (add_file(names, *path, err) < 0)
            return error_wrap(err, "--used");
    return paths.count ? json_object_set(params, "used", names) : 0;
}
