#include "base/spawn.h"

#include "base/syscalls.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILD_STACK_BYTES = 64 << 10, LAST_SIGNAL = 64 };

struct child {
    const struct spawn *spawn;
    uint64_t blocked; /* the signals that the program starts with blocked */
    int failure;      /* an errno, which the parent reads */
};

/* Signals are handled through the kernel's own calls here, since glibc's refuse the two that it reserves. */
static uint64_t block_only(uint64_t signals)
{
    uint64_t before = 0;

    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &signals, &before, sizeof(signals));
    return before;
}

/* A handler of ours must not run in the child, where it would change our memory. */
static void reset_handlers(enum spawn_signals signals)
{
    static void (*const default_action[4])(int) = {SIG_DFL}; /* The kernel's struct begins with the handler. */

    for (int number = 1; number <= LAST_SIGNAL; number++) {
        void (*action[4])(int) = {SIG_DFL};

        syscall(SYS_rt_sigaction, number, NULL, action, sizeof(uint64_t));
        if (action[0] != SIG_DFL && (action[0] != SIG_IGN || signals == SPAWN_SIGNALS_DEFAULT))
            syscall(SYS_rt_sigaction, number, default_action, NULL, sizeof(uint64_t));
    }
}

/* It doesn't return after an exec, so ASan's guards around its variables would stay on the parent's stack. */
__attribute__((no_sanitize_address)) static int become_program(void *context)
{
    struct child *child = context;
    const struct spawn *spawn = child->spawn;

    reset_handlers(spawn->signals);
    if (spawn->prepare(spawn->context) >= 0 && (!spawn->folder || chdir(spawn->folder) == 0)) {
        block_only(child->blocked);
        execve(spawn->program, spawn->argv, spawn->env);
    }
    child->failure = errno;
    return 127;
}

int spawn_start(const struct spawn *spawn, pid_t *pid)
{
    _Alignas(16) char stack[CHILD_STACK_BYTES]; /* CLONE_VFORK holds this thread until the child is done with it. */
    uint64_t usually_blocked = block_only(UINT64_MAX);
    struct child child = {spawn, .blocked = spawn->signals == SPAWN_SIGNALS_INHERITED ? usually_blocked
                                            : spawn->signals == SPAWN_SIGNALS_BLOCKED ? UINT64_MAX
                                                                                      : 0};
    pid_t started = clone(become_program, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD, &child);
    int failure = started < 0 ? errno : child.failure;

    if (!failure)
        *pid = started;
    else if (started > 0)
        waitpid(started, NULL, 0);
    block_only(usually_blocked);
    return -failure;
}

void spawn_close_from(int first)
{
    if (syscall(SYSCALL_CLOSE_RANGE, first, ~0U, 0) == 0)
        return;
    /* Linux before 5.9 has to list them. opendir would allocate. */
    _Alignas(struct dirent64) char entries[4096];
    int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (folder < 0)
        return;
    for (long length; (length = syscall(SYS_getdents64, folder, entries, sizeof(entries))) > 0;) {
        for (long at = 0; at < length; at += ((const struct dirent64 *)(entries + at))->d_reclen) {
            const char *name = ((const struct dirent64 *)(entries + at))->d_name;
            int fd = (int)strtol(name, NULL, 10);

            if (name[0] != '.' && fd >= first && fd != folder)
                close(fd);
        }
    }
    close(folder);
}
