#include "base/machine.h"

#include "base/files.h"
#include "base/units.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

/* Any ancestor may hold the limit, and in a container the group's own path may not be mounted at all. */
static int64_t tightest_limit(const char *root, const char *mount, char *group, const char *file, int64_t bytes)
{
    for (;;) {
        AUTO_FREE char *path = xformat("%s%s%s/%s", root, mount, group, file);
        AUTO_TEXT struct text limit = {0};
        struct error err;

        if (files_read(path, MIB, &limit, &err) == 0) {
            int64_t value = strtoll(limit.data, NULL, 10);

            if (value > 0 && value < bytes)
                bytes = value;
        }
        char *slash = strrchr(group, '/');
        if (!slash)
            return bytes;
        *slash = '\0';
    }
}

int64_t machine_memory_bytes_under(const char *root)
{
    int64_t bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    AUTO_FREE char *path = xformat("%s/proc/self/cgroup", root);
    AUTO_TEXT struct text groups = {0};
    AUTO_STRINGS struct strings lines = {0};
    struct error err;

    files_read(path, MIB, &groups, &err);
    strings_add_split(&lines, text_string(&groups), '\n');
    VEC_EACH (line, &lines) {
        char *version1 = strstr(*line, ":memory:");

        if (version1)
            bytes = tightest_limit(root, "/sys/fs/cgroup/memory", version1 + 8, "memory.limit_in_bytes", bytes);
        else if (starts_with(*line, "0::"))
            bytes = tightest_limit(root, "/sys/fs/cgroup", *line + 3, "memory.max", bytes);
    }
    return bytes;
}

int64_t machine_memory_bytes(void)
{
    return machine_memory_bytes_under("");
}

int machine_cores(void)
{
    cpu_set_t allowed;

    return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                : (int)sysconf(_SC_NPROCESSORS_ONLN);
}
