#include "child.h"

#include "launcher.h"
#include "protocol/order.h"
#include "signal_witness.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What we were started with, and the program would have been. */
struct inherited {
    sigset_t mask;
    sighandler_t on_child;
};

static _Noreturn void become_program(const struct invocation *invocation, const struct inherited *inherited,
                                     pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* That is the one signal that we can't live to pass on. */
    if (getppid() != parent)
        _exit(EXIT_OWN_FAILURE);
    if (invocation->json)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    signal(SIGCHLD, inherited->on_child);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
    _exit(launcher_become(invocation->command));
}

/* So that a pipe ends, and a lock is free, when the program closes it. Those that we opened close on exec. */
static void leave_descriptors_to_program(const struct invocation *invocation)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    DIR *listing = opendir("/proc/self/fd");

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        bool is_needed = fd == STDERR_FILENO || (fd == STDOUT_FILENO && invocation->json);

        if (entry->d_name[0] != '.' && !is_needed && fcntl(fd, F_GETFD) == 0)
            dup3(null, fd, O_CLOEXEC);
    }
    if (listing)
        closedir(listing);
    close(null);
}

static void pass_on(const siginfo_t *caught, pid_t child, const struct signal_witness *witness)
{
    bool was_for_group = signal_witness_got(witness, caught->si_signo);
    bool is_from_child = caught->si_code <= 0 && caught->si_pid == child;
    pid_t recipient = is_from_child ? getppid() : child;

    if (recipient <= 0 || (was_for_group && (is_from_child || getpgid(child) == getpgrp())))
        return;
    if (caught->si_code == SI_QUEUE)
        sigqueue(recipient, caught->si_signo, caught->si_value);
    else
        kill(recipient, caught->si_signo);
}

/* Returns when we are continued. */
static void stop_with(int number)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

/* Our parent takes us for the program. So we pass signals on, and stop after Ctrl-Z only if the program does. */
static int stand_in_for(pid_t child, const struct signal_witness *witness, const sigset_t *all)
{
    int status = 0, stop_signal = 0;

    for (siginfo_t caught;;) {
        if (sigwaitinfo(all, &caught) < 0)
            continue;
        if (caught.si_signo == SIGTSTP || caught.si_signo == SIGTTIN || caught.si_signo == SIGTTOU)
            stop_signal = caught.si_signo;
        if (caught.si_signo == SIGCONT)
            stop_signal = 0;
        if (caught.si_signo != SIGCHLD)
            pass_on(&caught, child, witness);
        while (waitpid(child, &status, WNOHANG | WUNTRACED | WCONTINUED) == child)
            if (WIFEXITED(status) || WIFSIGNALED(status))
                return status;
        if (WIFSTOPPED(status) && stop_signal) {
            stop_with(stop_signal);
            stop_signal = 0;
        }
    }
}

int child_run(const struct invocation *invocation)
{
    struct inherited inherited = {.on_child = signal(SIGCHLD, SIG_DFL)};
    int status = W_EXITCODE(EXIT_CANNOT_RUN, 0);
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &inherited.mask);
    struct signal_witness witness = signal_witness_start();
    pid_t self = getpid(), child = fork();
    if (child == 0)
        become_program(invocation, &inherited, self);
    if (child < 0) {
        terminal_complain("cannot start %s: %s", invocation->command[0], strerror(errno));
    } else {
        leave_descriptors_to_program(invocation);
        status = stand_in_for(child, &witness, &all);
    }
    signal_witness_end(&witness);
    while (sigtimedwait(&all, NULL, &(struct timespec){0}) > 0) /* These were meant for the program. */
        continue;
    sigprocmask(SIG_SETMASK, &inherited.mask, NULL);
    return status;
}

int child_follow(int wait_status)
{
    fflush(stdout);
    return WIFSIGNALED(wait_status) ? launcher_die_of(WTERMSIG(wait_status)) : WEXITSTATUS(wait_status);
}
