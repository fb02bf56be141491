#include "child.h"

#include "launcher.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t child_pid;

static void pass_on(int number)
{
    kill(child_pid, number);
}

/* The terminal sends its signals to the child as well; others are passed on. */
int child_run(const struct invocation *invocation)
{
    int status = 0;

    signal(SIGCHLD, SIG_DFL);
    child_pid = fork();
    if (child_pid <= 0) {
        if (invocation->json)
            dup2(STDERR_FILENO, STDOUT_FILENO);
        _exit(launcher_become(invocation->command));
    }
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    signal(SIGTERM, pass_on);
    signal(SIGHUP, pass_on);
    while (waitpid(child_pid, &status, 0) < 0 && errno == EINTR)
        continue;
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    return status;
}

int child_follow(int wait_status)
{
    fflush(stdout);
    return WIFSIGNALED(wait_status) ? launcher_die_of(WTERMSIG(wait_status)) : WEXITSTATUS(wait_status);
}
