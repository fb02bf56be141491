#include "device/runner.h"

#include "base/units.h"
#include "protocol/rpc.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_LAUNCH_S 30.0
#define SET_UP_S 120.0 /* for the driver's start, compiling PTX and copying buffers */

static struct channel parent;

/* 0 seconds is for ever. */
static void allow(double seconds, const char *step)
{
    struct error err;

    channel_send(&parent, json_pack("{s:f,s:s}", "allow_s", seconds, "step", step), &err);
}

void runner_allow_set_up(void)
{
    allow(SET_UP_S, "driver");
}

void runner_allow_launch(double limit_s)
{
    allow(limit_s > 0 ? limit_s : DEFAULT_LAUNCH_S, "kernel");
}

void runner_allow_repeats(double limit_s, double launch_s)
{
    allow((limit_s > 0 ? limit_s : DEFAULT_LAUNCH_S) + SET_UP_S / 10 + 10 * launch_s, "kernel");
}

void runner_take_turn(const char *lock)
{
    int fd = lock ? open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;

    allow(0, "queue");
    if (fd >= 0)
        flock(fd, LOCK_EX);
    runner_allow_set_up();
}

static json_t *supervise(struct runner *runner, struct error *err)
{
    json_auto_t *message = json_pack("{s:f}", "allow_s", SET_UP_S);
    struct channel *child = &runner->channel;

    while (json_object_get(message, "allow_s")) {
        struct pollfd fds[] = {{child->fd, POLLIN, 0}, {runner->cancel_fd, POLLIN, 0}};
        double allowed_s = json_get_number(message, "allow_s");

        if (!child->input.length &&
            poll(fds, COUNT(fds), allowed_s > 0 ? (int)fmin(allowed_s * 1000 + 1, INT32_MAX) : -1) == 0) {
            if (equals(json_get_string(message, "step"), "kernel"))
                error_set(
                    err, RPC_KERNEL_FAILED,
                    "the kernel was still running after %s and was stopped; check its arguments, or raise --time",
                    units_duration(allowed_s).text);
            else
                error_set(err, RPC_KERNEL_FAILED, "loading the kernel and its buffers took over %s and was stopped",
                          units_duration(allowed_s).text);
            return NULL;
        }
        if (fds[1].revents) {
            error_set(err, RPC_BUSY, "the run was cancelled");
            return NULL;
        }
        json_decref(message);
        message = channel_receive(child, CHANNEL_FOREVER, err);
    }
    if (!message)
        error_set(err, RPC_KERNEL_FAILED,
                  "the process that ran the kernel died; the driver may have refused the file, or memory ran out");
    return message ? rpc_open_answer(message, err) : NULL;
}

static int start(struct runner *runner, struct error *err)
{
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;

    if (pid < 0)
        return error_from_errno(err, "cannot start a process for the GPU");
    close(ends[pid ? 1 : 0]);
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        parent.fd = ends[1];
        for (json_t *request; (request = channel_receive(&parent, CHANNEL_FOREVER, err)); json_decref(request))
            channel_send(&parent, rpc_answer(NULL, runner->serve(runner->context, request, err), err), err);
        _exit(0);
    }
    runner->pid = pid;
    runner->channel = (struct channel){.fd = ends[0]};
    return 0;
}

json_t *runner_ask(struct runner *runner, json_t *request, struct error *err)
{
    json_auto_t *owned = request;
    bool is_sent =
        (runner->pid || start(runner, err) == 0) && channel_send(&runner->channel, json_incref(owned), err) == 0;
    json_t *answer = is_sent ? supervise(runner, err) : NULL;

    if (!answer)
        runner_stop(runner);
    return answer;
}

void runner_stop(struct runner *runner)
{
    if (!runner->pid)
        return;
    channel_close(&runner->channel);
    kill(runner->pid, SIGKILL);
    waitpid(runner->pid, NULL, 0);
    runner->pid = 0;
}
