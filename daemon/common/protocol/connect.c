#include "protocol/connect.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/spawn.h"
#include "protocol/rpc.h"
#include "protocol/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READY_FD = 3, START_TIMEOUT_S = 10 };

int connect_existing(const struct home *home, struct channel *daemon, struct error *err)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return error_from_errno(err, "cannot make a socket");
    /* A frozen daemon must not hold its clients for ever, in connect or in send. */
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 5}, sizeof(struct timeval));
    int rc = home_attach_socket(home, fd, false);
    if (rc < 0)
        rc = error_set(err, rc == -ENOENT ? -ECONNREFUSED : rc, "cannot connect to %s: %s", home->socket,
                       strerror(-rc));
    else if (home_peer(fd).uid != geteuid() && home_peer(fd).uid != 0)
        rc = error_set(err, -EACCES, "%s is served by another user; point PTXWATCH_HOME elsewhere", home->socket);
    if (rc < 0)
        close(fd);
    else
        *daemon = (struct channel){.fd = fd};
    return rc;
}

/* The daemon outlives this build, so it keeps none of the build's pipes, signals, limits or folder. */
static _Noreturn void become_daemon(const struct home *home, int ready)
{
    AUTO_FREE char *program = path_beside_self("ptxwatchd");
    sigset_t none;

    setsid();
    if (fork() != 0)
        _exit(0);
    ready = fcntl(ready, F_DUPFD, READY_FD + 1);
    dup2(open("/dev/null", O_RDWR), STDIN_FILENO);
    dup2(STDIN_FILENO, STDOUT_FILENO);
    int log = open(home->log, O_WRONLY | O_CREAT | O_APPEND, 0600);
    dup2(log < 0 ? STDIN_FILENO : log, STDERR_FILENO);
    dup2(ready, READY_FD);
    spawn_close_from(READY_FD + 1);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    settings_clear_environment();
    unsetenv("NOTIFY_SOCKET");
    unsetenv("WATCHDOG_USEC");
    home_pin(home);
    if (chdir("/") == 0)
        execl(program, program, "--ready-fd", "3", (char *)NULL);

    struct error err;
    error_from_errno(&err, "cannot run %s", program);
    channel_send(&(struct channel){.fd = READY_FD}, rpc_answer(NULL, NULL, &err), &err);
    _exit(1);
}

static int start_daemon(const struct home *home, struct error *err)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_from_errno(err, "cannot make a socket");
    pid_t child = fork();
    if (child == 0)
        become_daemon(home, ends[1]);
    close(ends[1]);
    if (child > 0)
        waitpid(child, NULL, 0);

    struct channel ready = {.fd = ends[0]};
    json_auto_t *answer = channel_receive(&ready, START_TIMEOUT_S * 1000, err);
    json_auto_t *result = answer ? rpc_open_answer(answer, err) : NULL;
    channel_close(&ready);
    return result ? 0 : error_wrap(err, "cannot start the daemon");
}

int connect_or_start(const struct home *home, struct channel *daemon, struct error *err)
{
    int rc = connect_existing(home, daemon, err);

    if (rc != -ECONNREFUSED)
        return rc;
    if (home_prepare(home, err) < 0)
        return err->code;
    AUTO_FREE char *lock_path = xformat("%s/start.lock", home->runtime);
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        return error_from_errno(err, "cannot open %s", lock_path);

    /* Of many launchers at once, one starts the daemon; the others find it here. */
    for (double deadline = clock_steady_s() + START_TIMEOUT_S;
         rc == -ECONNREFUSED && clock_steady_s() < deadline;) {
        bool locked = flock(lock, LOCK_EX | LOCK_NB) == 0;

        rc = connect_existing(home, daemon, err);
        if (rc == -ECONNREFUSED && locked) {
            struct error unused;

            /* A start also fails when a daemon that someone ran by hand got there first. */
            if (start_daemon(home, err) == 0)
                rc = connect_existing(home, daemon, err);
            else
                rc = connect_existing(home, daemon, &unused) == 0 ? 0 : err->code;
            break;
        }
        if (rc == -ECONNREFUSED)
            usleep(4000);
    }
    close(lock);
    return rc;
}
