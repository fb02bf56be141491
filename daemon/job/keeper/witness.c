#include "keeper/witness.h"

#include "base/files.h"
#include "base/units.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* It is a cat on a silent pipe, since a fork of ours would pass for a second keeper. */
struct witness witness_start(pid_t group)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    pid_t pid;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return (struct witness){0};
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setpgroup(&attributes, group);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO);
    int failure = posix_spawn(&pid, "/bin/cat", &actions, &attributes, (char *[]){"cat", NULL}, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    if (!failure)
        return (struct witness){pid, ends[1]};
    close(ends[1]);
    return (struct witness){0};
}

bool witness_saw(const struct witness *witness, int number)
{
    static const char label[] = "ShdPnd:";
    AUTO_FREE char *path = xformat("/proc/%d/status", witness->pid);
    AUTO_TEXT struct text status = {0};
    struct error err;

    files_read(path, MIB, &status, &err);
    const char *pending = strstr(text_string(&status), label);
    return pending && strtoull(pending + strlen(label), NULL, 16) >> (number - 1) & 1;
}

void witness_end(struct witness *witness)
{
    if (!witness->pid)
        return;
    close(witness->fd);
    if (waitpid(witness->pid, NULL, WNOHANG) == 0) { /* Otherwise it was reaped, and its id is no longer ours. */
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
    witness->pid = 0;
}
