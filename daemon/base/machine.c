#include "base/machine.h"

#include "base/files.h"
#include "base/units.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

struct cgroup_files {
    const char *mount, *limit, *resident;
};

static int64_t read_figure(const char *folder, const char *file, const char *label)
{
    AUTO_FREE char *path = xformat("%s/%s", folder, file);
    AUTO_TEXT struct text content = {0};
    struct error err;

    files_read(path, MIB, &content, &err);
    const char *at = strstr(text_string(&content), label);
    return at ? strtoll(at + strlen(label), NULL, 10) : 0;
}

/* Any ancestor may hold the limit, and in a container the group's own path may not be mounted at all. */
static int64_t tightest_of(const char *root, const struct cgroup_files *files, char *group, bool less_used,
                           int64_t bytes)
{
    int64_t physical = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);

    for (;;) {
        AUTO_FREE char *folder = xformat("%s%s%s", root, files->mount, group);
        int64_t room = read_figure(folder, files->limit, "");

        if (room > 0 && room < physical) {
            room -= less_used ? read_figure(folder, "memory.stat", files->resident) : 0;
            bytes = room < bytes ? room : bytes;
        }
        char *slash = strrchr(group, '/');
        if (!slash)
            return bytes;
        *slash = '\0';
    }
}

static int64_t within_cgroups(const char *root, bool less_used, int64_t bytes)
{
    static const struct cgroup_files first = {"/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
                                     second = {"/sys/fs/cgroup", "memory.max", "anon "};
    AUTO_FREE char *path = xformat("%s/proc/self/cgroup", root);
    AUTO_TEXT struct text groups = {0};
    AUTO_STRINGS struct strings lines = {0};
    struct error err;

    files_read(path, MIB, &groups, &err);
    strings_add_split(&lines, text_string(&groups), '\n');
    VEC_EACH (line, &lines) {
        char *version1 = strstr(*line, ":memory:");

        if (version1)
            bytes = tightest_of(root, &first, version1 + 8, less_used, bytes);
        else if (starts_with(*line, "0::"))
            bytes = tightest_of(root, &second, *line + 3, less_used, bytes);
    }
    return bytes;
}

int64_t machine_memory_bytes_under(const char *root)
{
    return within_cgroups(root, false, (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

int64_t machine_memory_bytes(void)
{
    return machine_memory_bytes_under("");
}

int64_t machine_available_bytes_under(const char *root)
{
    int64_t bytes = read_figure(root, "proc/meminfo", "MemAvailable:") * KIB;

    return within_cgroups(root, true, bytes ? bytes : machine_memory_bytes_under(root));
}

int64_t machine_available_bytes(void)
{
    return machine_available_bytes_under("");
}

const char *machine_name(void)
{
    static char name[256];

    if (!name[0])
        gethostname(name, sizeof(name) - 1);
    return name;
}

int machine_cores(void)
{
    cpu_set_t allowed;

    return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                : (int)sysconf(_SC_NPROCESSORS_ONLN);
}
