#include "keeper/tree.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/path.h"
#include "base/units.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    PARENT = 4,
    FLAGS = 9,
    USER_TICKS = 14,
    SYSTEM_TICKS,
    CHILD_USER_TICKS,
    CHILD_SYSTEM_TICKS,
    RESIDENT_PAGES = 24,
    IGNORED_SIGNALS = 33,
    EXIT_SIGNAL = 38
};
enum { FLAG_FORKED_WITHOUT_EXEC = 0x40, MOST_PIDS_TO_TRY = 512 };

/* Mapped files up to this size are a program's own code. More than that is data in the page cache. */
#define MOST_PROGRAM_BYTES (128 * MIB)

struct status {
    char program[16], state;
    long long fields[EXIT_SIGNAL + 1];
};

static bool read_status(int fd, struct status *status)
{
    char line[1024];
    ssize_t length = pread(fd, line, sizeof(line) - 1, 0);

    line[length > 0 ? length : 0] = '\0';
    char *open = strchr(line, '('), *at = strrchr(line, ')');
    if (!open || !at || strlen(at) < 4)
        return false;
    snprintf(status->program, sizeof(status->program), "%.*s", (int)(at - open - 1), open + 1);
    status->state = at[2];
    at += 3;
    for (int field = PARENT; field <= EXIT_SIGNAL; field++)
        status->fields[field] = strtoll(at, &at, 10);
    return true;
}

static bool holds(const struct tree *tree, long long pid)
{
    VEC_EACH (process, &tree->processes)
        if (process->pid == pid)
            return true;
    return false;
}

static void adopt_if_ours(struct tree *tree, pid_t pid)
{
    char path[32];
    struct status status;

    if (pid == tree->bystander || pid == tree->witness || holds(tree, pid))
        return;
    snprintf(path, sizeof(path), "/proc/%d/stat", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    /* Threads have ids too, and no exit signal. */
    if (read_status(fd, &status) && status.fields[EXIT_SIGNAL] != -1 &&
        (status.fields[PARENT] == getpid() || holds(tree, status.fields[PARENT])))
        VEC_PUSH(&tree->processes, (struct process){.pid = pid, .stat_fd = fd, .stage = -1});
    else
        close(fd);
}

static void walk_all_processes(struct tree *tree)
{
    DIR *proc = opendir("/proc");

    for (const struct dirent *entry; proc && (entry = readdir(proc));)
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
            adopt_if_ours(tree, (pid_t)strtol(entry->d_name, NULL, 10));
    if (proc)
        closedir(proc);
    tree->walked_at = clock_steady_s();
}

static pid_t newest_pid(const struct tree *tree)
{
    char line[128];
    ssize_t length = pread(tree->loadavg_fd, line, sizeof(line) - 1, 0);

    line[length > 0 ? length : 0] = '\0';
    const char *last = strrchr(line, ' ');
    return last ? (pid_t)strtol(last, NULL, 10) : 0;
}

/*
 * Walking /proc costs in proportion to the whole machine, so only ids given out since the last sample are tried.
 * Each is tried twice, since a process shows up a moment after it gets its id. The rare walk catches the rest, and
 * does all the work where a sandbox fakes /proc/loadavg. When the ids wrap around, a walk meets a child before its
 * parent, so it takes two.
 */
static void discover(struct tree *tree)
{
    pid_t newest = newest_pid(tree);
    bool countable = newest >= tree->newest_pid && newest - tree->checked_pid <= MOST_PIDS_TO_TRY;
    bool faked = newest < tree->newest_pid && newest <= 1;

    if (countable)
        for (pid_t pid = tree->checked_pid + 1; pid <= newest; pid++)
            adopt_if_ours(tree, pid);
    if (newest < tree->newest_pid && !faked)
        walk_all_processes(tree);
    if ((!countable && !faked) || clock_steady_s() - tree->walked_at > (faked ? 0.02 : 5))
        walk_all_processes(tree);
    if (!faked) {
        tree->checked_pid = countable ? tree->newest_pid : newest;
        tree->newest_pid = newest;
    }
}

static int64_t read_kib_field(pid_t pid, const char *file, const char *field)
{
    AUTO_FREE char *path = xformat("/proc/%d/%s", pid, file);
    AUTO_TEXT struct text content = {0};
    struct error err;

    files_read(path, MIB, &content, &err);
    const char *at = strstr(text_string(&content), field);
    return at ? strtoll(at + strlen(field), NULL, 10) * KIB : 0;
}

static int64_t resident_bytes(struct tree *tree, const struct process *process, int64_t pages)
{
    int64_t bytes = pages * sysconf(_SC_PAGESIZE);

    /* After a fork, parent and child both claim every page that they share. */
    if (process->forked && bytes > 16 * MIB)
        return read_kib_field(process->pid, "smaps_rollup", "Private_Dirty:");
    int64_t mapped = bytes > MOST_PROGRAM_BYTES ? read_kib_field(process->pid, "status", "RssFile:") : 0;
    if (mapped <= MOST_PROGRAM_BYTES)
        return bytes;
    tree->maps_large_files = true;
    return bytes > mapped ? bytes - mapped : 0;
}

void tree_init(struct tree *tree, pid_t root)
{
    *tree = (struct tree){
        .loadavg_fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC),
        .newest_pid = root,
        .checked_pid = root - 1,
        .walked_at = clock_steady_s(),
    };
}

void tree_resume(struct tree *tree, pid_t root, double earlier_cpu_s)
{
    adopt_if_ours(tree, root);
    tree->resumed = root;
    tree->earlier_cpu_s = earlier_cpu_s;
    if (newest_pid(tree) > 1)
        tree->newest_pid = tree->checked_pid = newest_pid(tree);
}

void tree_sample(struct tree *tree)
{
    double tick_s = 1.0 / (double)sysconf(_SC_CLK_TCK);
    struct status status;
    size_t kept = 0;

    discover(tree);
    tree->resident_bytes = 0;
    tree->cpu_s = 0;
    VEC_EACH (process, &tree->processes) {
        if (!read_status(process->stat_fd, &status)) {
            close(process->stat_fd);
            continue;
        }
        memcpy(process->program, status.program, sizeof(process->program));
        process->parent = (pid_t)status.fields[PARENT];
        process->state = status.state;
        process->ignored_signals = (uint64_t)status.fields[IGNORED_SIGNALS];
        process->forked = status.fields[FLAGS] & FLAG_FORKED_WITHOUT_EXEC;
        process->cpu_s = (double)(status.fields[USER_TICKS] + status.fields[SYSTEM_TICKS]) * tick_s;
        if (process->pid == tree->resumed)
            process->cpu_s = process->cpu_s > tree->earlier_cpu_s ? process->cpu_s - tree->earlier_cpu_s : 0;
        process->resident_bytes = resident_bytes(tree, process, status.fields[RESIDENT_PAGES]);
        tree->resident_bytes += process->resident_bytes;
        tree->cpu_s +=
            process->cpu_s + (double)(status.fields[CHILD_USER_TICKS] + status.fields[CHILD_SYSTEM_TICKS]) * tick_s;
        tree->processes.at[kept++] = *process;
    }
    tree->processes.count = kept;
}

char *tree_find_program(const struct tree *tree, const char *names)
{
    VEC_EACH (process, &tree->processes) {
        AUTO_FREE char *link = among(process->program, names) ? xformat("/proc/%d/exe", process->pid) : NULL;
        char *path = link ? realpath(link, NULL) : NULL;

        /* A script has its own name, but its shell's executable. */
        if (path && equals(path_base(path), process->program))
            return path;
        free(path);
    }
    return NULL;
}

bool tree_has_state(const struct tree *tree, char state)
{
    VEC_EACH (process, &tree->processes)
        if (process->state == state)
            return true;
    return false;
}

bool tree_heeds(const struct tree *tree, int number)
{
    VEC_EACH (process, &tree->processes)
        if (process->state != 'Z' && !(process->ignored_signals >> (number - 1) & 1))
            return true;
    return false;
}

static bool is_another_keepers(const struct tree *tree, const struct process *process)
{
    if (equals(process->program, "ptxwatchd"))
        return true;
    for (const struct process *earlier = tree->processes.at; earlier < process; earlier++)
        if (earlier->pid == process->parent)
            return is_another_keepers(tree, earlier);
    return false;
}

void tree_signal(const struct tree *tree, int number)
{
    struct status status;

    VEC_EACH (process, &tree->processes)
        if ((number == SIGCONT || !is_another_keepers(tree, process)) && read_status(process->stat_fd, &status))
            kill(process->pid, number);
}

static void kill_from(const struct tree *tree, size_t first)
{
    struct status status;

    /* The descriptor reads only while its own process lives, so an id that was reused is safe. */
    for (size_t i = first; i < tree->processes.count; i++)
        if (read_status(tree->processes.at[i].stat_fd, &status))
            kill(tree->processes.at[i].pid, SIGKILL);
}

void tree_kill(struct tree *tree)
{
    size_t known = tree->processes.count;

    kill_from(tree, 0);
    walk_all_processes(tree);
    kill_from(tree, known);
}

void tree_fini(struct tree *tree)
{
    VEC_EACH (process, &tree->processes)
        close(process->stat_fd);
    free(tree->processes.at);
    if (tree->loadavg_fd >= 0)
        close(tree->loadavg_fd);
}
