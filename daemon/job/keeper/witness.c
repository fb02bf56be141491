#include "keeper/witness.h"

#include "base/files.h"
#include "base/units.h"
#include "keeper/cat.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* It is a cat on a pipe that nothing is written to. */
struct witness witness_start(pid_t group)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return (struct witness){0};
    pid_t pid = cat_start((struct cat){.input = ends[0], .output = -1, .group = group});
    close(ends[0]);
    if (pid)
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
