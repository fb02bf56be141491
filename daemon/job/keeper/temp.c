#include "keeper/temp.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/path.h"
#include "base/process.h"
#include "base/spawn.h"
#include "base/units.h"
#include "keeper/leftovers.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "ptxwatch-job-"
#define HANDOVER_S 2.0
enum { MOST_ROUNDS = 200, USER_POLL_US = 500000 };

bool temp_is_private(const struct command *command, enum order_kind kind)
{
    /* With -run, nvcc goes on to start the user's program. */
    return kind == ORDER_PROBE || (command->compiler != COMPILER_NONE && command->compiler != COMPILER_WRAPPER &&
                                   !command_find(command, "-run"));
}

char *temp_folder_for(const char *key, const char *root)
{
    return xformat("%s/" PREFIX "%s", starts_with(root, "/") ? root : path_temp_folder(), key);
}

char *temp_private_mark(const char *folder)
{
    return xformat("TMPDIR=%s", folder);
}

/* The job's key is in the variable's name, so that a job inside another has the marks of both. */
char *temp_shared_mark(const char *folder)
{
    return xformat("PTXWATCH_JOB_%s=%s", path_base(folder) + strlen(PREFIX), folder);
}

int temp_make(const char *folder)
{
    struct stat status;
    int fd = mkdir(folder, 0700) == 0 ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

    if (fd < 0) {
        rmdir(folder);
        return -1;
    }
    flock(fd, LOCK_EX);
    if (fstat(fd, &status) < 0 || status.st_nlink > 0)
        return fd;
    close(fd); /* A daemon that we gave up on had it swept before it was locked. */
    return temp_make(folder);
}

/* The job couldn't see what its real TMPDIR holds, so nothing there is replaced. */
static void move_contents_up(const char *folder)
{
    DIR *listing = opendir(folder);

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        AUTO_FREE char *own = xformat("../%s", entry->d_name),
                       *beside = xformat("../%s.%s", entry->d_name, path_base(folder) + strlen(PREFIX));
        bool is_taken = faccessat(dirfd(listing), own, F_OK, AT_SYMLINK_NOFOLLOW) == 0;

        if (!equals(entry->d_name, ".") && !equals(entry->d_name, ".."))
            renameat(dirfd(listing), entry->d_name, dirfd(listing), is_taken ? beside : own);
    }
    if (listing)
        closedir(listing);
}

void temp_remove(const char *folder, int fd, enum temp_contents contents)
{
    if (fd < 0)
        return;
    if (contents == TEMP_KEEP_CONTENTS)
        move_contents_up(folder);
    files_remove_tree(folder);
    close(fd);
}

void temp_remove_outputs(const struct command *command, double started_s)
{
    struct stat status;

    /* To a program that we don't know, -o may mean something else: it loses only a file that it wrote. */
    VEC_EACH (output, &command->outputs)
        if (lstat(*output, &status) == 0 && S_ISREG(status.st_mode) &&
            (command->compiler != COMPILER_WRAPPER ||
             (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9 > started_s))
            unlink(*output);
    leftovers_remove(command, started_s);
}

enum mark { UNMARKED, MARKED, NOT_YET_KNOWN };

/* By their beginnings, since the private folder of a job inside this one lies within its own. */
static enum mark read_mark(pid_t pid, const char *private_mark, const char *shared_mark)
{
    AUTO_FREE char *path = xformat("/proc/%d/environ", pid);
    AUTO_TEXT struct text environment = {0};
    struct process_status status;
    struct error err;

    if (files_read(path, MIB, &environment, &err) < 0)
        return UNMARKED;
    for (size_t at = 0; at < environment.length; at += strlen(environment.data + at) + 1)
        if (starts_with(environment.data + at, private_mark) || starts_with(environment.data + at, shared_mark))
            return MARKED;
    return !environment.length && process_read_status(pid, &status) && status.is_loading ? NOT_YET_KNOWN : UNMARKED;
}

/* Sends the signal, which may be 0, to the job's processes. Gives one that is, or may yet prove to be, the job's;
 * or 0. */
static pid_t signal_marked(const char *folder, int number)
{
    AUTO_FREE char *private_mark = temp_private_mark(folder), *shared_mark = temp_shared_mark(folder);
    DIR *proc = opendir("/proc");
    pid_t found = 0;

    for (const struct dirent *process; proc && (process = readdir(proc));) {
        pid_t pid = (pid_t)strtol(process->d_name, NULL, 10);
        enum mark mark = pid > 1 && pid != getpid() ? read_mark(pid, private_mark, shared_mark) : UNMARKED;

        if (mark == NOT_YET_KNOWN || (mark == MARKED && kill(pid, number) == 0))
            found = pid;
    }
    if (proc)
        closedir(proc);
    return found;
}

void temp_remove_when_unused(const char *folder, int fd, enum temp_contents contents)
{
    pid_t waiter = fd >= 0 && signal_marked(folder, 0) ? fork() : -1;

    if (waiter < 0) {
        temp_remove(folder, fd, contents);
        return;
    }
    if (waiter > 0) {
        close(fd);
        return;
    }
    /* It holds the lock, so that no sweep takes the folder, and nothing else of the build's. */
    AUTO_FREE char *private_mark = temp_private_mark(folder);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    (void)!chdir("/");
    dup2(fd, STDIN_FILENO);
    spawn_close_from(STDOUT_FILENO);
    for (pid_t user; (user = signal_marked(folder, 0));)
        do
            usleep(USER_POLL_US);
        while (read_mark(user, private_mark, private_mark) == MARKED);
    temp_remove(folder, STDIN_FILENO, contents);
    _exit(0);
}

void temp_sweep(const char *folder, const struct command *command)
{
    int fd = starts_with(path_base(folder), PREFIX) ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    double deadline = clock_steady_s() + HANDOVER_S;
    struct stat status;
    bool ours = false;

    while (fd >= 0 && !(ours = flock(fd, LOCK_EX | LOCK_NB) == 0) && clock_steady_s() < deadline)
        usleep(2000);
    if (ours && fstat(fd, &status) == 0 && status.st_nlink > 0 && status.st_uid == geteuid()) {
        /* A process may fork or exec while it is looked at, so it takes two quiet rounds to be sure. */
        for (int round = 0, quiet = 0; quiet < 2 && round < MOST_ROUNDS; round++, usleep(5000))
            quiet = signal_marked(folder, SIGKILL) ? 0 : quiet + 1;
        temp_remove_outputs(command, (double)status.st_atim.tv_sec + (double)status.st_atim.tv_nsec * 1e-9);
        files_remove_tree(folder);
    }
    if (fd >= 0)
        close(fd);
}
