/*
 * A clone of ours with no exit signal, which `wait` passes over, starts the keeper and exits; an exec would give it
 * SIGCHLD back. The orphan then goes to init. Where the program itself adopts orphans, the clone stays.
 *
 * The clones may share the program's memory, so they only make system calls.
 */
#include "keeper_start.h"

#include "protocol/jit_wire.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif
/* A whole stack also holds the registers that the loader saves when it binds a call. */
enum { STACK_BYTES = 64 * 1024 };

/* glibc's other name for clone, which ThreadSanitizer doesn't take for a fork. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

struct start {
    char *argv[3];
    int fd;
    rlim_t most_fds;
    bool parent_stays;
    char *stacks;
};

static void close_from(long first, rlim_t most_fds)
{
    if (syscall(SYS_close_range, first, ~0U, 0) < 0) /* It came with Linux 5.9. */
        for (long fd = first; (rlim_t)fd < most_fds; fd++)
            syscall(SYS_close, fd);
}

static int become_keeper(void *data)
{
    const struct start *start = data;

    syscall(SYS_execve, start->argv[0], start->argv, environ);
    return EXIT_FAILURE;
}

static int be_parent(void *data)
{
    const struct start *start = data;

    syscall(SYS_setpgid, 0, 0);
    syscall(SYS_dup3, start->fd, JIT_KEEPER_FD, 0);
    syscall(SYS_fcntl, JIT_KEEPER_FD, F_SETFD, 0);
    close_from(JIT_KEEPER_FD + 1, start->most_fds);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        syscall(SYS_close, stream);
        syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
    }
    pid_t keeper = __clone(become_keeper, start->stacks + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, data);
    syscall(SYS_close, JIT_KEEPER_FD);
    if (keeper > 0 && start->parent_stays)
        syscall(SYS_wait4, keeper, NULL, 0, NULL);
    return 0;
}

static bool adopts_orphans(void)
{
    int is_subreaper = 0;

    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper, 0, 0, 0);
    return is_subreaper || getpid() == 1;
}

pid_t keeper_start(const char *program, int fd)
{
    struct rlimit fds = {0};
    sigset_t all, before;

    getrlimit(RLIMIT_NOFILE, &fds);
    struct start start = {
        {(char *)program, JIT_KEEPER_OPTION}, fd, fds.rlim_cur, adopts_orphans(), calloc(2, STACK_BYTES)};
    if (!start.stacks)
        return 0;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before); /* No handler of the program's may run in a clone. */
    pid_t parent = __clone(be_parent, start.stacks + (size_t)2 * STACK_BYTES,
                           start.parent_stays ? 0 : CLONE_VM | CLONE_VFORK, &start);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (!start.parent_stays)
        keeper_reap_parent(parent);
    free(start.stacks);
    return start.parent_stays && parent > 0 ? parent : 0;
}

void keeper_reap_parent(pid_t parent)
{
    if (parent > 0)
        TEMP_FAILURE_RETRY(waitpid(parent, NULL, __WCLONE));
}
