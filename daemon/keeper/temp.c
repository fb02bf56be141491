#include "keeper/temp.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "keeper/leftovers.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "ptxwatch-job-"
#define HANDOVER_S 2.0

char *temp_folder_for(const char *key, const char *root)
{
    return xformat("%s/" PREFIX "%s", starts_with(root, "/") ? root : path_temp_folder(), key);
}

int temp_make(const char *folder)
{
    int fd = mkdir(folder, 0700) == 0 ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

    if (fd >= 0)
        flock(fd, LOCK_EX);
    else
        rmdir(folder);
    return fd;
}

void temp_remove(const char *folder, int fd)
{
    if (fd < 0)
        return;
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

static bool is_marked(const char *pid, const char *entry)
{
    AUTO_FREE char *path = xformat("/proc/%s/environ", pid);
    AUTO_TEXT struct text environment = {0};
    struct error err;

    files_read(path, MIB, &environment, &err);
    for (size_t at = 0; at < environment.length; at += strlen(environment.data + at) + 1)
        if (starts_with(environment.data + at, entry))
            return true;
    return false;
}

static int kill_marked(const char *entry)
{
    DIR *proc = opendir("/proc");
    int count = 0;

    for (const struct dirent *process; proc && (process = readdir(proc));) {
        pid_t pid = (pid_t)strtol(process->d_name, NULL, 10);

        if (pid > 1 && pid != getpid() && is_marked(process->d_name, entry))
            count += kill(pid, SIGKILL) == 0;
    }
    if (proc)
        closedir(proc);
    return count;
}

void temp_sweep(const char *folder, const struct command *command)
{
    AUTO_FREE char *entry = xformat("TMPDIR=%s", folder);
    int fd = starts_with(path_base(folder), PREFIX) ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    double deadline = clock_steady_s() + HANDOVER_S;
    struct stat status;
    bool ours = false;

    while (fd >= 0 && !(ours = flock(fd, LOCK_EX | LOCK_NB) == 0) && clock_steady_s() < deadline)
        usleep(2000);
    if (ours && fstat(fd, &status) == 0 && status.st_nlink > 0 && status.st_uid == geteuid()) {
        /* A process shows no environment in the middle of exec, so it takes two quiet rounds to be sure. */
        for (int quiet = 0; quiet < 2 && clock_steady_s() < deadline + HANDOVER_S; usleep(5000))
            quiet = kill_marked(entry) ? 0 : quiet + 1;
        temp_remove_outputs(command, (double)status.st_atim.tv_sec + (double)status.st_atim.tv_nsec * 1e-9);
        files_remove_tree(folder);
    }
    if (fd >= 0)
        close(fd);
}
