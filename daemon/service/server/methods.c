#include "server/methods.h"

#include "errand/errand_main.h"
#include "protocol/rpc.h"
#include "server/params.h"
#include "server/roster.h"
#include "store/host_commands.h"
#include "store/lookup.h"

#include <unistd.h>

static void show(struct request *request)
{
    struct error err;

    if (params_check(request->params, "job cwd", &err) < 0)
        request_answer(request, NULL, &err);
    else
        archive_read(&request->server->archive, lookup_job, json_incref(request->params),
                     request_answer_from_archive, request);
}

static void cancel(struct request *request)
{
    struct error err;

    /* A mistake must not read as "cancel everything". */
    if (params_check(request->params, "key id", &err) < 0) {
        request_answer(request, NULL, &err);
        return;
    }
    const char *key = json_get_string(request->params, "key");
    struct entry *entry = key ? roster_find(request->server, key) : NULL;
    int count = key ? entry != NULL : request_cancel_siblings(request, json_get_present(request->params, "id"));
    if (entry)
        entry->cancel(entry);
    request_answer(request, json_pack("{s:i}", "cancelled", count), NULL);
}

static void stop(struct request *request)
{
    uv_async_send(&request->server->stop);
    request_answer(request, json_pack("{s:i}", "pid", (int)getpid()), NULL);
}

static void add_host_commands(struct request *request)
{
    archive_write(&request->server->archive, host_commands_add, json_incref(request->params),
                  request_answer_from_archive, request);
}

method *methods_find(const char *name)
{
    static const struct {
        const char *name;
        method *handle;
    } methods[] = {
        {"submit", submit_job},
        {"cancel", cancel},
        {"events", events_follow},
        {"show", show},
        {"status", status_report},
        {"stop", stop},
        {"exec.host_commands", add_host_commands},
        {"keeper.admit", admit_keeper},
        {"keeper.usage", admit_usage},
        {"keeper.requeue", admit_again},
        {"keeper.record", admit_record},
        {"keeper.waiting", admit_waiting},
    };

    for (size_t i = 0; i < COUNT(methods); i++)
        if (equals(methods[i].name, name))
            return methods[i].handle;
    return errand_kind_named(name) ? errand_ask : NULL;
}
