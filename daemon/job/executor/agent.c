#include "executor/agent.h"

#include "base/files.h"
#include "base/machine.h"
#include "executor/local.h"

#include <string.h>
#include <unistd.h>

enum { PIECE_BYTES = 900, SLURMS_SIGNAL_US = 300000 };

static void say(int slot, json_t *message)
{
    AUTO_FREE char *line = json_line(message);
    AUTO_TEXT struct text pieces = {0};

    json_decref(message);
    for (size_t at = 0, length = strlen(line) - 1; at < length; at += PIECE_BYTES) {
        bool last = length - at <= PIECE_BYTES;

        text_printf(&pieces, "%d%c%.*s\n", slot, last ? '.' : '+', last ? (int)(length - at) : PIECE_BYTES,
                    line + at);
    }
    files_write_all(STDOUT_FILENO, pieces.data, pieces.length);
}

static bool can_see(int slot, const char *path)
{
    if (access(path, F_OK) == 0)
        return true;
    AUTO_FREE char *reason =
        xformat("the node %s can't see %s; Slurm needs the sources, ptxwatch and its home on a "
                "file system that the nodes share",
                machine_name(), path);
    say(slot, json_pack("{s:o}", "refused", json_of_string(reason)));
    return false;
}

static void obey(struct executor *executor, int slot, const json_t *message)
{
    AUTO_FREE char *cwd = json_get_bytes(message, "cwd");
    AUTO_STRINGS struct strings argv = {0};
    struct order order;
    struct error err;

    json_to_strings(json_object_get(message, "argv"), &argv);
    if (json_get_bool(message, "cancel"))
        executor->cancel(executor, 0);
    else if (can_see(slot, cwd) && (order_read(&order, json_object_get(message, "order"), &err) < 0 ||
                                    executor->start(executor, 0, &order, argv.at, cwd, &err) < 0))
        say(slot, json_pack("{s:o}", "refused", json_of_string(err.message)));
}

/*
 * `record` is NULL when the keeper left none. Returns false when the command was killed by the kernel or by Slurm,
 * which only the allocation's end can explain.
 */
static bool report(int slot, struct job_record *record)
{
    if (record && record->outcome == JOB_CRASHED) {
        if (record->exit_code == EXIT_MEMORY_LIMIT)
            return false;
        usleep(SLURMS_SIGNAL_US); /* If it was Slurm's SIGTERM, ours is on its way. */
    }
    if (record)
        job_record_set(&record->node, machine_name());
    say(slot, json_pack("{s:o?}", "record", record ? job_record_json(record) : NULL));
    return true;
}

int agent_main(const char *mark)
{
    const char *rank = getenv("SLURM_PROCID");
    int slot = rank ? (int)strtol(rank, NULL, 10) : 0;
    struct executor *executor = local_open(1);
    struct channel orders = {.fd = STDIN_FILENO};
    struct error err = {0};
    bool healthy = true;

    if (can_see(slot, mark))
        say(slot, json_pack("{s:b,s:s?}", "ready", true, "job", getenv("SLURM_JOB_ID")));
    while (healthy && err.code != -EPIPE) {
        AUTO_JOB_RECORD struct job_record *record = NULL;

        if (executor->wait(executor, orders.fd, CHANNEL_FOREVER, &record, &err) >= 0)
            healthy = report(slot, record);
        for (json_t *message; (message = channel_receive(&orders, 0, &err)); json_decref(message))
            if (json_get_integer(message, "slot") == slot)
                obey(executor, slot, message);
    }
    executor->close(executor);
    channel_close(&orders);
    return healthy ? 0 : 1;
}
