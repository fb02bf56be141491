#include "executor/allocation.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/key.h"
#include "base/path.h"
#include "base/process.h"
#include "base/spawn.h"
#include "base/units.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Room for the agent and the keeper, and for the overshoot with which the keeper stops a job before Slurm would. */
#define SPARE_BYTES (64 * MIB)
#define SPARE_SHARE 10
#define AGENTS_END_S 3.0
#define SRUN_END_S 15.0

/* Slurm's ways to ask for memory exclude each other. */
static bool asks_for_memory(const struct strings *options)
{
    VEC_EACH (option, options)
        if (equals(*option, "--mem") || starts_with(*option, "--mem=") || starts_with(*option, "--mem-per-"))
            return true;
    return false;
}

/* The user's options come last, so a count of cores among them is the one that the memory is multiplied by. */
static long cores_granted(const struct strings *options, long cores)
{
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->at[i], *count = "";

        if (among(option, "-c --cpus-per-task") && i + 1 < options->count)
            count = options->at[i + 1];
        else if (starts_with(option, "--cpus-per-task="))
            count = strchr(option, '=') + 1;
        else if (starts_with(option, "-c"))
            count = option + strlen("-c");
        long given = strtol(count, NULL, 10);
        cores = given > 0 ? given : cores;
    }
    return cores;
}

static int compose(const struct executor_plan *plan, const char *mark, struct strings *argv, struct error *err)
{
    const struct slurm_settings *slurm = plan->slurm;
    const char *partition = plan->needs_gpu && slurm->gpu_partition ? slurm->gpu_partition : slurm->partition;
    AUTO_STRINGS struct strings extra = {0};
    int cores = plan->cores_each > 1 ? plan->cores_each : 1;
    int64_t bytes = plan->slot_bytes + plan->slot_bytes / SPARE_SHARE + SPARE_BYTES;

    strings_add_split(argv, "srun --job-name=ptxwatch --export=ALL --chdir=/ --input=all --kill-on-bad-exit=1",
                      ' ');
    if (!strings_add_shell_words(&extra, slurm->options ? slurm->options : ""))
        return error_set(err, -EINVAL, "srun-options can't be split into words; check its quotes");
    strings_add_owned(argv, xformat("--ntasks=%d", plan->slots));
    strings_add_owned(argv, xformat("--cpus-per-task=%d", cores));
    long long mib_each = (bytes - 1) / cores_granted(&extra, cores) / MIB + 1;
    if (!asks_for_memory(&extra))
        strings_add_owned(argv, xformat("--mem-per-cpu=%lldM", mib_each));
    if (plan->time_s > 0)
        strings_add_owned(argv, xformat("--time=%lld", (long long)(plan->time_s / 60) + 2));
    if (partition)
        strings_add_owned(argv, xformat("--partition=%s", partition));
    if (slurm->account)
        strings_add_owned(argv, xformat("--account=%s", slurm->account));
    if (plan->needs_gpu)
        strings_add_owned(argv, xformat("--gres=%s", slurm->gres ? slurm->gres : "gpu:1"));
    VEC_EACH (option, &extra)
        strings_add(argv, *option);
    strings_add_owned(argv, path_beside_self("ptxwatchd"));
    strings_add(argv, "--agent");
    strings_add(argv, mark);
    return 0;
}

/*
 * No job outlives us. On one SIGINT srun withdraws a job that waits, and leaves one that runs to its agents, which
 * tidy up and end when their input closes. On SIGTERM it would kill them before they could.
 */
static _Noreturn void become_srun(char *const *argv, int agents_fd, int messages_fd, pid_t parent)
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGINT);
    setsid();
    dup2(agents_fd, STDIN_FILENO);
    dup2(agents_fd, STDOUT_FILENO);
    dup2(messages_fd, STDERR_FILENO);
    spawn_close_from(STDERR_FILENO + 1);
    if (getppid() == parent)
        execvp(argv[0], argv);
    dprintf(STDERR_FILENO, "cannot run srun: %s; install Slurm's client, or choose the local executor",
            strerror(errno));
    _exit(1);
}

int allocation_start(struct allocation *allocation, const struct executor_plan *plan, struct error *err)
{
    AUTO_FREE char *mark = xformat("%s/shared-%s", plan->shared_folder, key_new().text);
    AUTO_STRINGS struct strings argv = {0};
    pid_t self = getpid();
    int ends[2];

    if (compose(plan, mark, &argv, err) < 0 || files_write(mark, "", 0, err) < 0)
        return err->code;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_from_errno(err, "cannot make a socket");
    *allocation = (struct allocation){.agents.fd = ends[0],
                                      .messages_fd = memfd_create("srun", MFD_CLOEXEC),
                                      .pieces = xcalloc((size_t)plan->slots, sizeof(struct text)),
                                      .slots = plan->slots,
                                      .mark = xstrdup(mark)};
    allocation->srun = fork();
    if (allocation->srun == 0)
        become_srun(argv.at, ends[1], allocation->messages_fd, self);
    int rc = allocation->srun < 0 ? error_from_errno(err, "cannot start srun") : 0;
    close(ends[1]);
    if (rc < 0)
        allocation_release(allocation);
    return rc;
}

json_t *allocation_receive(struct allocation *allocation, int *slot, struct error *err)
{
    for (;;) {
        AUTO_FREE char *line = channel_receive_line(&allocation->agents, 0, err);
        char *mark;

        if (!line)
            return NULL;
        long index = strtol(line, &mark, 10);
        if (mark == line || index < 0 || index >= allocation->slots || (*mark != '+' && *mark != '.'))
            continue; /* A cluster's prolog may print too. */
        text_puts(&allocation->pieces[index], mark + 1);
        if (*mark == '+')
            continue;
        AUTO_FREE char *whole = text_take(&allocation->pieces[index]);
        json_t *message = json_loads(whole, 0, NULL);
        if (allocation->began_at == 0) {
            allocation->began_at = clock_steady_s();
            allocation->slurm_id = json_get_bytes(message, "job");
        }
        *slot = (int)index;
        if (message)
            return message;
    }
}

/* Agents that are winding up must not block on what they still have to say. */
static bool await_srun(struct allocation *allocation, double seconds)
{
    char unread[16384];

    for (double deadline = clock_steady_s() + seconds; waitpid(allocation->srun, NULL, WNOHANG) == 0;
         usleep(5000)) {
        while (recv(allocation->agents.fd, unread, sizeof(unread), MSG_DONTWAIT) > 0)
            continue;
        if (clock_steady_s() >= deadline)
            return false;
    }
    return true;
}

void allocation_release(struct allocation *allocation)
{
    if (!allocation->srun)
        return;
    shutdown(allocation->agents.fd, SHUT_WR);
    if (allocation->srun > 0 && !await_srun(allocation, allocation->began_at > 0 ? AGENTS_END_S : 0)) {
        kill(allocation->srun, SIGTERM);
        await_srun(allocation, SRUN_END_S);
    }
    channel_close(&allocation->agents);
    close(allocation->messages_fd);
    unlink(allocation->mark);
    for (int i = 0; i < allocation->slots; i++)
        text_fini(&allocation->pieces[i]);
    free(allocation->pieces);
    free(allocation->mark);
    free(allocation->slurm_id);
    *allocation = (struct allocation){0};
}

/* The first of these that srun's messages or the job's state hold. */
static enum allocation_end classify(const char *evidence, bool began)
{
    static const struct {
        const char *words;
        enum allocation_end end;
    } signs[] = {
        {"OUT_OF_MEMORY", END_OUT_OF_MEMORY},
        {"Out Of Memory", END_OUT_OF_MEMORY},
        {"oom-kill", END_OUT_OF_MEMORY},
        {"oom_kill", END_OUT_OF_MEMORY},
        {"exceeded memory limit", END_OUT_OF_MEMORY},
        {"TIMEOUT", END_TIME_LIMIT},
        {"DUE TO TIME LIMIT", END_TIME_LIMIT},
        {"PREEMPT", END_TAKEN_AWAY},
        {"NODE_FAIL", END_TAKEN_AWAY},
        {"BOOT_FAIL", END_TAKEN_AWAY},
        {"Node failure", END_TAKEN_AWAY},
        {"state CANCELLED", END_CANCELLED},
        {"has been revoked", END_CANCELLED},
        {"Unable to contact slurm controller", END_NO_CONTROLLER},
        {"Socket timed out", END_NO_CONTROLLER},
    };

    for (size_t i = 0; i < COUNT(signs); i++)
        if (strstr(evidence, signs[i].words))
            return signs[i].end;
    return began ? END_TAKEN_AWAY : END_REFUSED;
}

enum allocation_end allocation_explain(struct allocation *allocation, struct error *err)
{
    char said[4096] = "";
    AUTO_TEXT struct text evidence = {0};

    await_srun(allocation, SRUN_END_S);
    (void)!pread(allocation->messages_fd, said, sizeof(said) - 1, 0);
    text_printf(&evidence, "%s state ", said);
    /* While a job is COMPLETING, its state hides why it ended. */
    for (int tries = 0; allocation->slurm_id && tries < 5; tries++, sleep(1)) {
        AUTO_TEXT struct text state = {0};

        capture_run(
            (char *[]){"squeue", "--noheader", "--states=all", "--format=%T", "--jobs", allocation->slurm_id, NULL},
            15, &state);
        if (classify(evidence.data, true) == END_TAKEN_AWAY && starts_with(state.data, "COMPLETING") &&
            !strstr(said, "DUE TO"))
            continue;
        text_puts(&evidence, text_string(&state));
        break;
    }
    enum allocation_end end = classify(evidence.data, allocation->began_at > 0);
    for (char *newline; (newline = strchr(said, '\n'));)
        *newline = newline[1] ? ' ' : '\0';
    error_set(err, -EIO, "Slurm %s: %.600s%s", end == END_REFUSED ? "didn't run the job" : "ended the job", said,
              strstr(said, "execve") ? "; ptxwatch must be on a file system that the nodes share" : "");
    allocation->srun = -1;
    allocation_release(allocation);
    return end;
}
