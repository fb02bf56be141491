#include "base/machine.h"

#include "base/files.h"
#include "base/units.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

static int64_t read_figure(const char *folder, const char *file, const char *label)
{
    AUTO_FREE char *path = xformat("%s/%s", folder, file);
    AUTO_TEXT struct text content = {0};
    struct error err;

    files_read(path, MIB, &content, &err);
    const char *at = strstr(text_string(&content), label);
    return at ? strtoll(at + strlen(label), NULL, 10) : 0;
}

/* The group in a line of /proc/self/cgroup, such as "4:cpu,cpuacct:/pod", if the line is the controller's. */
static char *version1_group(char *line, const char *controller)
{
    char *names = strchr(line, ':'), *group = names ? strchr(names + 1, ':') : NULL;
    AUTO_STRINGS struct strings controllers = {0};

    if (!group)
        return NULL;
    AUTO_FREE char *list = xstrndup(names + 1, (size_t)(group - names - 1));
    strings_add_split(&controllers, list, ',');
    return strings_contain(&controllers, controller) ? group + 1 : NULL;
}

/* Any ancestor may hold the limit, and in a container the group's own path may not be mounted at all. */
static void list_groups(const char *root, const char *controller, struct strings *folders)
{
    AUTO_FREE char *path = xformat("%s/proc/self/cgroup", root);
    AUTO_TEXT struct text groups = {0};
    AUTO_STRINGS struct strings lines = {0};
    struct error err;

    files_read(path, MIB, &groups, &err);
    strings_add_split(&lines, text_string(&groups), '\n');
    VEC_EACH (line, &lines) {
        char *version1 = version1_group(*line, controller);
        char *group = starts_with(*line, "0::") ? *line + 3 : version1;

        for (char *slash = group; slash;) {
            strings_add_owned(folders, xformat("%s/sys/fs/cgroup/%s%s", root, version1 ? controller : "", group));
            slash = strrchr(group, '/');
            if (slash)
                *slash = '\0';
        }
    }
}

/* Past memory.high nothing is killed, but a compile is slowed to a crawl. */
static int64_t within_cgroups(const char *root, bool less_used, int64_t bytes)
{
    static const struct {
        const char *limit, *resident;
    } files[] = {{"memory.max", "anon "}, {"memory.high", "anon "}, {"memory.limit_in_bytes", "total_rss "}};
    int64_t physical = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    AUTO_STRINGS struct strings folders = {0};

    list_groups(root, "memory", &folders);
    VEC_EACH (folder, &folders) {
        for (size_t i = 0; i < COUNT(files); i++) {
            int64_t room = read_figure(*folder, files[i].limit, "");

            if (room <= 0 || room >= physical)
                continue;
            room -= less_used ? read_figure(*folder, "memory.stat", files[i].resident) : 0;
            bytes = room < bytes ? room : bytes;
        }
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

int machine_usable_cores_under(const char *root, int cores)
{
    AUTO_STRINGS struct strings folders = {0};

    list_groups(root, "cpu", &folders);
    VEC_EACH (folder, &folders) {
        int64_t quota_us = read_figure(*folder, "cpu.max", ""), period_us = read_figure(*folder, "cpu.max", " ");

        if (!period_us) {
            quota_us = read_figure(*folder, "cpu.cfs_quota_us", "");
            period_us = read_figure(*folder, "cpu.cfs_period_us", "");
        }
        if (quota_us > 0 && period_us > 0 && (quota_us - 1) / period_us < cores)
            cores = (int)((quota_us - 1) / period_us) + 1;
    }
    return cores;
}

int machine_usable_cores(void)
{
    return machine_usable_cores_under("", machine_cores());
}
