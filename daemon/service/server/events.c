#include "server/events.h"

#include "base/clock.h"
#include "server/errand.h"
#include "server/methods.h"

struct follower {
    struct request *request;
    LIST_ENTRY(follower) link;
};

static json_t *event_of(const char *type)
{
    return json_pack("{s:s,s:s}", "type", type, "at", clock_timestamp().text);
}

void events_announce(struct server *server, const char *type, const struct job_record *record)
{
    if (LIST_EMPTY(&server->followers))
        return;
    json_auto_t *event = event_of(type), *job = job_record_json(record);
    json_copy_keys(event, job, "key id source output cwd argv outcome exit_code wall_s cpu_s peak_bytes");
    for (struct follower *follower = LIST_FIRST(&server->followers); follower; follower = LIST_NEXT(follower, link))
        request_notify(follower->request, "event", json_incref(event));
}

void events_job_ended(struct server *server, const struct job_record *record)
{
    events_announce(server, "ended", record);
    if (record->id)
        errands_follow_job(server, record);
}

static void on_cancel(struct request *request)
{
    struct follower *follower = request->data;

    LIST_REMOVE(follower, link);
    free(follower);
    request_answer(request, json_object(), NULL);
}

void events_follow(struct request *request)
{
    struct follower *follower = xcalloc(1, sizeof(*follower));

    follower->request = request;
    request->data = follower;
    request->on_cancel = on_cancel;
    LIST_INSERT_HEAD(&request->server->followers, follower, link);
    request_notify(request, "event", event_of("following"));
}
