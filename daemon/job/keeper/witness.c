#include "keeper/witness.h"

#include "base/files.h"
#include "base/spawn.h"
#include "base/units.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct cat {
    pid_t group;
    int input;
};

static int prepare_cat(const void *context)
{
    const struct cat *cat = context;

    if (setpgid(0, cat->group) < 0 || dup2(cat->input, STDIN_FILENO) < 0 || fcntl(STDIN_FILENO, F_SETFD, 0) < 0)
        return -1;
    spawn_close_from(STDOUT_FILENO);
    return open("/dev/null", O_WRONLY);
}

/* It is a cat on a silent pipe, since a fork of ours would pass for a second keeper. */
struct witness witness_start(pid_t group)
{
    pid_t pid;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return (struct witness){0};
    int failure = spawn_start(&(struct spawn){"/bin/cat", (char *[]){"cat", NULL}, (char *[]){NULL}, NULL,
                                              SPAWN_SIGNALS_BLOCKED, prepare_cat, &(struct cat){group, ends[0]}},
                              &pid);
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
