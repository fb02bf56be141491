#include "keeper/cat.h"

#include "base/spawn.h"

#include <fcntl.h>
#include <stddef.h>
#include <unistd.h>

static int prepare(const void *context)
{
    const struct cat *cat = context;

    if (setpgid(0, cat->group) < 0 || dup2(cat->input, STDIN_FILENO) < 0 || fcntl(STDIN_FILENO, F_SETFD, 0) < 0 ||
        (cat->output >= 0 && dup2(cat->output, STDOUT_FILENO) < 0))
        return -1;
    spawn_close_from(cat->output >= 0 ? STDERR_FILENO : STDOUT_FILENO);
    return cat->output >= 0 ? 0 : open("/dev/null", O_WRONLY);
}

pid_t cat_start(struct cat cat)
{
    pid_t pid = 0;

    spawn_start(&(struct spawn){.program = "/bin/cat",
                                .argv = (char *[]){"cat", NULL},
                                .env = (char *[]){NULL},
                                .signals = SPAWN_SIGNALS_BLOCKED,
                                .prepare = prepare,
                                .context = &cat},
                &pid);
    return pid;
}
