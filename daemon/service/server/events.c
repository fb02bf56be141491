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

void events_announce(struct server *server, const char *type, const json_t *job)
{
    if (LIST_EMPTY(&server->followers))
        return;
    json_auto_t *event = event_of(type);
    json_copy_keys(event, job, "key id source cwd argv outcome exit_code wall_s cpu_s peak_bytes");
    for (struct follower *follower = LIST_FIRST(&server->followers); follower; follower = LIST_NEXT(follower, link))
        request_notify(follower->request, "event", json_incref(event));
}

void events_job_ended(struct server *server, const json_t *record, int64_t id)
{
    json_auto_t *job = json_copy((json_t *)record);

    json_object_set_new(job, "id", json_of_known(id ? id : -1));
    events_announce(server, "ended", job);
    if (id)
        errands_follow_job(server, job);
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
