#include "keeper/keeper.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/path.h"
#include "base/terminal.h"
#include "keeper/record.h"
#include "keeper/relay.h"
#include "keeper/report.h"
#include "nvcc/snapshot.h"
#include "protocol/rpc.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_READ_BYTES (64 * KIB)
#define MOST_CAPTURED_BYTES (2 * MIB)

struct keeper {
    struct order order;
    struct home home;
    struct command command;
    struct watch watch;
    struct relay out, errors;
    struct text stdout_text, stderr_text;
    struct digest snapshot; /* "" when there is none */
};

static bool same_file(int a, int b)
{
    struct stat first, second;

    return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* A launched job keeps its stdout, unless that shares a file with stderr: then one pipe keeps them in order. */
static void open_relays(struct keeper *keeper)
{
    keeper->out.job_fd = keeper->errors.job_fd = -1;
    if (keeper->order.kind != ORDER_LAUNCH) {
        relay_open(&keeper->out, -1, MOST_CAPTURED_BYTES);
        relay_open(&keeper->errors, -1, MOST_CAPTURED_BYTES);
    } else if (keeper->command.compiler != COMPILER_NONE) {
        relay_open(&keeper->errors, STDERR_FILENO, MOST_READ_BYTES);
    }
    bool merged = keeper->order.kind == ORDER_LAUNCH && same_file(STDOUT_FILENO, STDERR_FILENO);
    keeper->watch.stdout_fd = merged ? keeper->errors.job_fd : keeper->out.job_fd;
    keeper->watch.stderr_fd = keeper->errors.job_fd;
}

static void *save_snapshot(void *data)
{
    struct keeper *keeper = data;
    struct snapshot snapshot;
    struct error err;

    snapshot_take(&snapshot, &keeper->command);
    if (!snapshot.files.count || snapshot_save(&snapshot, keeper->home.snapshots, &keeper->snapshot, &err) < 0)
        keeper->snapshot.hex[0] = '\0';
    snapshot_fini(&snapshot);
    return NULL;
}

/* A build tool would trust whatever a killed compiler leaves, be it half of the new file or all of the old. */
static void remove_outputs(const struct command *command, time_t started_at)
{
    struct stat status;

    /* To a program that we don't know, -o may mean something else: it loses only a file that it wrote. */
    VEC_EACH (output, &command->outputs)
        if (stat(*output, &status) == 0 && S_ISREG(status.st_mode) &&
            (command->compiler != COMPILER_WRAPPER || status.st_mtime >= started_at))
            unlink(*output);
}

static void run_job(struct keeper *keeper, char *const *argv)
{
    struct watch *watch = &keeper->watch;
    struct error err;
    AUTO_FREE char *temp_folder = files_make_temp_folder("job", &err);
    time_t started_at = time(NULL);
    pthread_t snapshotter;

    watch->temp_folder = temp_folder;
    open_relays(keeper);
    int rc = watch_start(watch, argv, &err);
    relay_start(&keeper->out);
    relay_start(&keeper->errors);
    bool snapshotting = keeper->order.kind != ORDER_PROBE && keeper->command.sources.count &&
                        pthread_create(&snapshotter, NULL, save_snapshot, keeper) == 0;
    if (rc == 0) {
        watch_to_end(watch);
    } else {
        terminal_complain("%s", err.message);
        watch->wait_status = W_EXITCODE(EXIT_OWN_FAILURE, 0);
    }
    if (watch->ending != ENDED_ITSELF || WIFSIGNALED(watch->wait_status))
        remove_outputs(&keeper->command, started_at);
    if (temp_folder)
        files_remove_tree(temp_folder);
    watch->temp_folder = NULL;
    relay_finish(&keeper->out, &keeper->stdout_text);
    relay_finish(&keeper->errors, &keeper->stderr_text);
    if (snapshotting)
        pthread_join(snapshotter, NULL);
}

static json_t *keep(struct keeper *keeper, char *const *argv)
{
    const struct order *order = &keeper->order;
    struct channel daemon = {.fd = -1};
    json_auto_t *variables = rpc_environment();
    json_t *record = record_begin(&keeper->command, argv, variables);

    if (order->kind != ORDER_SUBMIT)
        report_ask_for_slot(&daemon, &keeper->home, order, record, &keeper->watch);
    if (!keeper->watch.limits.memory_bytes)
        keeper->watch.limits.memory_bytes = limits_default_memory();
    json_object_set_new(record, "started_at", json_string(clock_timestamp().text));
    if (keeper->watch.ending == ENDED_ITSELF)
        run_job(keeper, argv);
    record_finish(record, &keeper->command, &keeper->watch, text_string(&keeper->stderr_text));
    if (keeper->snapshot.hex[0])
        json_object_set_new(record, "snapshot", json_string(keeper->snapshot.hex));
    json_object_set_new(record, "auto_why", json_boolean(order->auto_why));
    if (order->kind == ORDER_LAUNCH) {
        report_record(&daemon, &keeper->home, record);
        json_object_del(record, "kernels"); /* The launcher has no use for them. */
    } else {
        json_object_set_new(record, "stdout",
                            json_of_bytes(text_string(&keeper->stdout_text), keeper->stdout_text.length));
        json_object_set_new(record, "stderr",
                            json_of_bytes(text_string(&keeper->stderr_text), keeper->stderr_text.length));
    }
    channel_close(&daemon);
    return record;
}

int keeper_main(const char *order_text, char *const *argv)
{
    struct keeper keeper = {0};
    struct error err;

    if (order_parse(&keeper.order, order_text, &err) < 0) {
        terminal_complain("%s", err.message);
        return EXIT_OWN_FAILURE;
    }
    AUTO_FREE char *cwd = path_current();
    struct channel lifeline = {.fd = keeper.order.lifeline};
    fcntl(lifeline.fd, F_SETFD, FD_CLOEXEC);
    keeper.watch = (struct watch){.limits = keeper.order.limits, .lifeline = lifeline.fd};
    watch_init(&keeper.watch);
    home_init(&keeper.home);
    command_parse(&keeper.command, argv, cwd);

    channel_send(&lifeline, keep(&keeper, argv), &err);

    stages_fini(&keeper.watch.stages);
    text_fini(&keeper.stdout_text);
    text_fini(&keeper.stderr_text);
    command_fini(&keeper.command);
    home_fini(&keeper.home);
    return 0;
}
