#include "base/spawn.h"
#include "base/syscalls.h"
#include "check.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int do_nothing(const void *unused)
{
    (void)unused;
    return 0;
}

static bool succeeds(struct spawn spawn)
{
    pid_t pid;
    int status;

    assert_int_equal(spawn_start(&spawn, &pid), 0);
    assert_int_equal(waitpid(pid, &status, 0), pid);
    return status == 0;
}

static bool status_has(enum spawn_signals signals, char *pattern)
{
    return succeeds((struct spawn){"/bin/grep", (char *[]){"grep", "-q", pattern, "self/status", NULL}, environ,
                                   "/proc", signals, do_nothing, NULL});
}

TEST(a_program_gets_its_folder_and_signals)
{
    sigset_t hangup;

    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    sigprocmask(SIG_SETMASK, &hangup, NULL);
    signal(SIGINT, SIG_IGN);
    assert_true(status_has(SPAWN_SIGNALS_INHERITED, "^SigBlk:.0*1$"));
    assert_true(status_has(SPAWN_SIGNALS_INHERITED, "^SigIgn:.*2$"));
    assert_true(status_has(SPAWN_SIGNALS_DEFAULT, "^SigBlk:.0*$"));
    assert_true(status_has(SPAWN_SIGNALS_DEFAULT, "^SigIgn:.0*$"));
    assert_true(status_has(SPAWN_SIGNALS_BLOCKED, "^SigBlk:.f*bfeff$")); /* all but SIGKILL and SIGSTOP */
}

TEST(a_failure_is_reported_and_leaves_no_child)
{
    struct spawn spawn = {"/missing", (char *[]){"true", NULL}, environ, .prepare = do_nothing};
    pid_t pid = 0;

    assert_int_equal(spawn_start(&spawn, &pid), -ENOENT);
    spawn.program = "/bin/true";
    spawn.folder = "/dev/null";
    assert_int_equal(spawn_start(&spawn, &pid), -ENOTDIR);
    assert_int_equal(pid, 0);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static int close_as_on_old_linux(const void *first)
{
    struct sock_filter lacks_close_range[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYSCALL_CLOSE_RANGE, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
              &(struct sock_fprog){COUNT(lacks_close_range), lacks_close_range}) < 0)
        return -1;
    spawn_close_from(*(const int *)first);
    return 0;
}

TEST(descriptors_are_closed_without_close_range)
{
    char *argv[] = {"sh", "-c", "cd /proc/self/fd; [ -e 100 -a ! -e 101 -a ! -e 300 -a ! -e 499 ]", NULL};

    for (int fd = 100; fd < 500; fd++)
        assert_int_equal(dup2(STDERR_FILENO, fd), fd);
    assert_true(succeeds((struct spawn){"/bin/sh", argv, environ, .prepare = close_as_on_old_linux, &(int){101}}));
    spawn_close_from(100);
    assert_int_equal(fcntl(499, F_GETFD), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_gets_its_folder_and_signals),
        cmocka_unit_test(a_failure_is_reported_and_leaves_no_child),
        cmocka_unit_test(descriptors_are_closed_without_close_range),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
