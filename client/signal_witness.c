#include "signal_witness.h"

#include "base/files.h"
#include "base/spawn.h"
#include "base/units.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* systemd and Slurm signal the processes of a job one by one. */
enum { SIGNAL_SPREAD_NS = 25 * 1000 * 1000 };

/* A user who signals ptxwatch by its name or its command line must not hit the witness too. */
static void take_own_name(void)
{
    AUTO_TEXT struct text words = {0};

    prctl(PR_SET_NAME, "witness");
    if (files_read("/proc/self/cmdline", GIB, &words, &(struct error){0}) == 0)
        memset(program_invocation_name, 0, words.length);
}

static _Noreturn void answer_questions(int fd)
{
    sigset_t asked;

    take_own_name();
    dup2(fd, STDIN_FILENO);
    spawn_close_from(STDIN_FILENO + 1);
    for (int number; read(STDIN_FILENO, &number, sizeof(number)) == sizeof(number);) {
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool got = sigtimedwait(&asked, NULL, &(struct timespec){.tv_nsec = SIGNAL_SPREAD_NS}) == number;
        send(STDIN_FILENO, &got, sizeof(got), MSG_NOSIGNAL);
    }
    _exit(0);
}

struct signal_witness signal_witness_start(void)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return (struct signal_witness){.pid = -1, .fd = -1};
    pid_t pid = fork();
    if (pid == 0)
        answer_questions(ends[1]);
    close(ends[1]);
    return (struct signal_witness){pid, ends[0]};
}

static bool ask(const struct signal_witness *witness, int number)
{
    bool got = false;

    return send(witness->fd, &number, sizeof(number), MSG_NOSIGNAL) > 0 &&
           read(witness->fd, &got, sizeof(got)) > 0 && got;
}

bool signal_witness_got(const struct signal_witness *witness, int number)
{
    siginfo_t stopped = {0};

    /* The group was stopped, and only we were continued. */
    if (witness->pid > 0 && waitid(P_PID, (id_t)witness->pid, &stopped, WSTOPPED | WNOHANG) == 0 &&
        stopped.si_pid) {
        kill(witness->pid, SIGCONT);
        ask(witness, SIGCONT);
    }
    return ask(witness, number);
}

void signal_witness_end(struct signal_witness *witness)
{
    close(witness->fd);
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
        waitpid(witness->pid, NULL, 0);
}
