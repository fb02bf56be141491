#include "executor/local.h"

#include "base/key.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* Busy while its lifeline is open. */
struct local_slot {
    struct channel lifeline;
    pid_t keeper;
    struct key key;
};

struct local {
    struct executor executor;
    int count;
    struct local_slot slots[];
};

static int start(struct executor *executor, int index, const struct order *order, char *const *argv,
                 const char *cwd, struct error *err)
{
    struct local_slot *slot = &((struct local *)executor)->slots[index];
    struct order keyed = *order;

    slot->key = key_new();
    keyed.key = slot->key.text;
    return order_start(keyed, argv, cwd, &slot->keeper, &slot->lifeline, err);
}

static void cancel(struct executor *executor, int index)
{
    shutdown(((struct local *)executor)->slots[index].lifeline.fd, SHUT_WR);
}

static struct job_record *collect(struct local_slot *slot)
{
    struct error err;
    json_auto_t *report = channel_receive(&slot->lifeline, CHANNEL_FOREVER, &err);

    channel_close(&slot->lifeline);
    waitpid(slot->keeper, NULL, 0);
    if (!report)
        order_sweep(slot->key.text, (char *[]){"true", NULL}, NULL);
    return report ? job_record_read(report) : NULL;
}

static int wait_for_one(struct executor *executor, int wake_fd, int timeout_ms, struct job_record **record,
                        struct error *err)
{
    struct local *local = (struct local *)executor;
    AUTO_FREE struct pollfd *fds = xcalloc((size_t)local->count + 1, sizeof(*fds));

    (void)err;
    for (int i = 0; i <= local->count; i++)
        fds[i] = (struct pollfd){i < local->count ? local->slots[i].lifeline.fd : wake_fd, POLLIN, 0};
    poll(fds, (nfds_t)local->count + 1, timeout_ms);
    for (int i = 0; i < local->count; i++) {
        if (fds[i].revents) {
            *record = collect(&local->slots[i]);
            return i;
        }
    }
    return EXECUTOR_NOTHING_YET;
}

static void close_local(struct executor *executor)
{
    struct local *local = (struct local *)executor;

    for (int i = 0; i < local->count; i++)
        cancel(executor, i);
    for (int i = 0; i < local->count; i++)
        if (local->slots[i].lifeline.fd >= 0)
            job_record_free(collect(&local->slots[i]));
    free(local);
}

struct executor *local_open(int slots)
{
    struct local *local = xcalloc(1, sizeof(*local) + (size_t)slots * sizeof(local->slots[0]));

    local->executor = (struct executor){start, cancel, wait_for_one, close_local};
    local->count = slots;
    for (int i = 0; i < slots; i++)
        local->slots[i].lifeline.fd = -1;
    return &local->executor;
}
