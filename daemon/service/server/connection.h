/* Clients of the socket, and their requests. */
#pragma once

#include "server/server.h"

#include <sys/types.h>

/* Belongs to its method from dispatch until request_answer, which frees it. It may outlive its client. */
struct request {
    struct server *server;
    const char *method; /* only until the method returns */
    json_t *params;     /* always an object */
    pid_t client_pid;
    /* Set by a method that takes a while. Called at most once, when the client hangs up or asks to cancel. */
    void (*on_cancel)(struct request *request);
    void *data;

    struct connection *connection; /* NULL once the client is gone */
    struct batch *batch;
    size_t bytes; /* what holding it is taken to cost */
    json_t *id;   /* NULL for a notification */
    LIST_ENTRY(request) link;
};

typedef void method(struct request *request);
/* Gives the method of that name, or NULL. */
typedef method *method_finder(const char *name);

int connections_init(struct server *server, method_finder *find, struct error *err);
/* Takes the bound socket `fd`, in place of any earlier one. Returns 0 or -errno. */
int connections_listen(struct server *server, int fd);
/* Accepts no more, and cancels every request. */
void connections_stop(struct server *server);
void connections_close_all(struct server *server);

/* Takes the reference to `result`; when that is NULL, answers with `err`. */
void request_answer(struct request *request, json_t *result, const struct error *err);
void request_refuse(struct request *request, int code, const char *format, ...) PRINTF_LIKE(3);
/* An archive_done that answers the request in `data`. */
void request_answer_from_archive(void *data, json_t *result, const struct error *err);
/* Both take the reference to `params`. A lease's connection lasts until its release. */
void request_notify(struct request *request, const char *name, json_t *params);
void connection_notify(struct connection *connection, const char *name, json_t *params);
/* Cancels the requests of the same client: the one with this id, or all when it is NULL. Returns how many. */
int request_cancel_siblings(struct request *request, const json_t *id);

/* Ties `data` to the client, with `release` called when it hangs up. NULL for both unties. */
void request_set_lease(struct request *request, void *data, void (*release)(void *data));
void *request_lease(const struct request *request);
