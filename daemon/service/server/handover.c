#include "server/handover.h"

#include "base/files.h"

#include <string.h>
#include <unistd.h>

#define KEPT_OPTIONS "jobs pool-mem"

static char *path_of(const struct home *home)
{
    return xformat("%s/daemon.options", home->runtime);
}

void handover_take(const struct home *home, json_t *options)
{
    AUTO_FREE char *path = path_of(home);
    json_auto_t *left = json_load_file(path, 0, NULL);

    json_copy_keys(options, left, KEPT_OPTIONS);
}

void handover_leave(const struct home *home, const json_t *options)
{
    AUTO_FREE char *path = path_of(home);
    json_auto_t *kept = json_object();

    json_copy_keys(kept, options, KEPT_OPTIONS);
    AUTO_FREE char *line = json_line(kept);
    if (json_object_size(kept))
        files_publish(path, line, strlen(line), &(struct error){0});
    else
        unlink(path);
}
