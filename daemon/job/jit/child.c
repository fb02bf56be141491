#include "jit/child.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "jit/calls.h"
#include "protocol/launch_wire.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct cost {
    double cpu_s;
    int64_t peak_bytes; /* of this call; 0 where the kernel can't tell */
};

void child_adopt_surroundings(const struct jit_message *request)
{
    const char *folder = jit_string(request, JIT_FOLDER), *mask = jit_string(request, JIT_UMASK);

    (void)!chdir(folder ? folder : "/");
    if (mask)
        umask((mode_t)strtol(mask, NULL, 8));
    clearenv();
    JIT_EACH (variable, request, JIT_VARIABLE) {
        size_t length = strcspn(variable->bytes, "=");
        AUTO_FREE char *name = xstrndup(variable->bytes, length);

        if (variable->bytes[length] && !among(name, JIT_KEEPER_VARIABLE " " LAUNCH_NOTES_VARIABLE))
            setenv(name, variable->bytes + length + 1, 0);
    }
}

static bool forget_peak(void)
{
    int fd = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    bool is_forgotten = fd >= 0 && write(fd, "5", 1) == 1;

    if (fd >= 0)
        close(fd);
    return is_forgotten;
}

static int64_t read_peak_bytes(void)
{
    AUTO_TEXT struct text status = {0};

    files_read("/proc/self/status", MIB, &status, &(struct error){0});
    const char *peak = strstr(text_string(&status), "VmHWM:");
    return peak ? strtoll(peak + strlen("VmHWM:"), NULL, 10) * KIB : 0;
}

int child_main(const char *fd_text)
{
    int fd = (int)strtol(fd_text, NULL, 10);
    struct jit_message request = {0};
    struct calls calls = {0};

    fcntl(fd, F_SETFD, FD_CLOEXEC);
    signal(SIGTTOU, SIG_IGN); /* It may print, from outside the terminal's group. */
    for (bool knows_peak = true; jit_receive(fd, &request); knows_peak = forget_peak()) {
        AUTO_JIT struct jit_message reply = {0};

        child_adopt_surroundings(&request);
        calls_perform(&calls, &request, &reply);
        fflush(NULL);
        jit_drop_streams();
        struct cost cost = {(double)clock() / CLOCKS_PER_SEC, knows_peak ? read_peak_bytes() : 0};
        jit_add(&reply, JIT_COST, 0, &cost, sizeof(cost));
        if (!jit_send_reply(fd, &reply))
            break;
        jit_fini(&reply);
        jit_fini(&request);
        malloc_trim(0); /* What it keeps would count against the next job. */
    }
    _exit(0);
}

/* NVRTC removes them when its process exits, which a killed one never does. */
static void remove_precompiled_headers(pid_t pid)
{
    const char *const roots[] = {"/tmp", path_temp_folder()};

    for (size_t i = 0; i < COUNT(roots); i++) {
        for (int number = 0;; number++) {
            AUTO_FREE char *folder = xformat("%s/__nvrtc_auto_pch_%d_%d", roots[i], pid, number);

            if (access(folder, F_OK) < 0)
                break;
            files_remove_tree(folder);
        }
    }
}

void child_end(struct child *child)
{
    if (!child->pid)
        return;
    if (waitpid(child->pid, NULL, WNOHANG) == 0) { /* Otherwise it was reaped, and its id is no longer ours. */
        kill(child->pid, SIGKILL);
        waitpid(child->pid, NULL, 0);
    }
    remove_precompiled_headers(child->pid);
    close(child->fd);
    *child = (struct child){0};
}

static void start(struct child *child, struct watch *watch)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return;
    AUTO_FREE char *fd_text = xformat("%d", ends[1]);
    fcntl(ends[1], F_SETFD, 0);
    AUTO_FREE char *program = path_beside_self("ptxwatchd");
    int rc = watch_start(watch, (char *[]){program, "--jit-child", fd_text, NULL}, &(struct error){0});
    close(ends[1]);
    if (rc == 0)
        *child = (struct child){.pid = watch->root, .fd = ends[0]};
    else
        close(ends[0]);
}

void child_ask(struct child *child, struct watch *watch, const struct jit_message *request,
               struct jit_message *reply)
{
    struct usage *usage = &watch->usage;

    jit_fini(reply);
    if (child->pid && poll(&(struct pollfd){child->fd, POLLIN, 0}, 1, 0) > 0 && !usage->started)
        child_end(child); /* It died while it was idle. */
    if (!child->pid)
        start(child, watch);
    if (!child->pid)
        return;
    watch->earlier_cpu_s = child->cpu_s - usage->cpu_s;
    watch->started_at = clock_steady_s() - usage->wall_s;
    watch->root = child->pid;
    watch->answer_fd = child->fd;
    usage->started = true;
    jit_send_request(child->fd, request);
    if (!watch_to_answer(watch) || !jit_receive(child->fd, reply)) {
        child_end(child);
        return;
    }
    struct cost cost;
    memcpy(&cost, jit_string(reply, JIT_COST), sizeof(cost));
    child->cpu_s = cost.cpu_s;
    usage->cpu_s = cost.cpu_s - watch->earlier_cpu_s;
    usage->peak_bytes = cost.peak_bytes > usage->peak_bytes ? cost.peak_bytes : usage->peak_bytes;
}
