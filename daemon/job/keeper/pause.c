#include "keeper/pause.h"

#include "base/files.h"
#include "base/process.h"
#include "base/units.h"

#include <dirent.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOOK_EVERY_S 0.5
#define MOST_IDLE_CPU_S 0.025
/* How many looks in a row it takes, when the job is seen to wait for a pipe and when it only may. */
enum { BLOCKED_LOOKS = 2, IDLE_LOOKS = 20 };

/* The keepers of launchers inside the job go on sampling, whatever their own jobs do. */
static bool is_working(const struct tree *tree)
{
    VEC_EACH (process, &tree->processes)
        if (process->state == 'R' && !equals(process->program, "ptxwatchd"))
            return true;
    return false;
}

bool pause_launcher_is_stopped(void)
{
    struct process_status launcher;

    return process_read_status(getppid(), &launcher) && launcher.is_stopped;
}

/* A compiler that is stopped while its launcher is not has hung, and its time goes on. */
static bool is_suspended(const struct tree *tree)
{
    return tree_has_state(tree, 'T') && !is_working(tree) && pause_launcher_is_stopped();
}

static bool is_stream(const struct stat *status)
{
    return S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode);
}

static bool would_block(int fd, short event)
{
    struct stat status;

    return fstat(fd, &status) == 0 && is_stream(&status) && poll(&(struct pollfd){fd, event, 0}, 1, 0) == 0;
}

/* We hold whatever the job inherited. */
static bool is_inherited(const struct stat *pipe)
{
    DIR *ours = opendir("/proc/self/fd");
    struct stat status;
    bool found = false;

    for (const struct dirent *entry; ours && !found && (entry = readdir(ours));)
        found = fstatat(dirfd(ours), entry->d_name, &status, 0) == 0 && status.st_dev == pipe->st_dev &&
                status.st_ino == pipe->st_ino;
    if (ours)
        closedir(ours);
    return found;
}

/* A pipe that the job made for itself only joins its own processes. */
static bool leads_outside(pid_t pid, unsigned long fd)
{
    AUTO_FREE char *link = xformat("/proc/%d/fd/%lu", pid, fd);
    struct stat status;
    char first;

    return stat(link, &status) == 0 && is_stream(&status) &&
           ((readlink(link, &first, 1) == 1 && first == '/') || is_inherited(&status));
}

static bool sleeps_on_outside_pipe(const struct process *process)
{
    AUTO_FREE char *path = xformat("/proc/%d/syscall", process->pid);
    AUTO_TEXT struct text line = {0};
    struct error err;
    char *rest;

    if (process->state != 'S' || files_read(path, KIB, &line, &err) < 0)
        return false;
    long call = strtol(text_string(&line), &rest, 10);
    if (rest == text_string(&line))
        return false;
    if (call == SYS_openat) /* Only a named pipe with nobody at its other end keeps this asleep. */
        return true;
    return (call == SYS_read || call == SYS_readv || call == SYS_write || call == SYS_writev ||
            call == SYS_splice) &&
           leads_outside(process->pid, strtoul(rest, NULL, 16));
}

static bool is_blocked(const struct tree *tree)
{
    VEC_EACH (process, &tree->processes)
        if (sleeps_on_outside_pipe(process))
            return true;
    return would_block(STDOUT_FILENO, POLLOUT) || would_block(STDERR_FILENO, POLLOUT);
}

enum pause pause_find(struct pause_finder *finder, const struct tree *tree, double wall_s, double cpu_s)
{
    if (is_suspended(tree))
        return PAUSE_SUSPENDED;
    if (wall_s - finder->looked_at_s >= LOOK_EVERY_S) {
        bool is_idle = cpu_s - finder->cpu_s <= MOST_IDLE_CPU_S && !is_working(tree);

        finder->blocked_looks = is_idle && is_blocked(tree) ? finder->blocked_looks + 1 : 0;
        /* A job may also wait in poll, and /proc may hide where it waits. */
        finder->idle_looks = is_idle && would_block(STDIN_FILENO, POLLIN) ? finder->idle_looks + 1 : 0;
        finder->looked_at_s = wall_s;
        finder->cpu_s = cpu_s;
    }
    return finder->blocked_looks >= BLOCKED_LOOKS || finder->idle_looks >= IDLE_LOOKS ? PAUSE_PIPE : PAUSE_NONE;
}
