#include "session.h"

#include "keeper_start.h"
#include "loader.h"
#include "old_glibc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CALLBACK_INTERVAL_MS = 10 };
/* Out of the way of the numbers that the program gets, and of those that scripts choose. */
enum { FIRST_OWN_FD = 512 };

/* Never freed, but used again. */
struct session {
    struct library *library;
    enum session_kind kind;
    bool is_taken;
    pthread_t taker;
    int fd; /* -1 without a keeper */
    ino_t inode;
    pid_t keepers_parent; /* see keeper_start */
    struct session *next;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;
static struct session *sessions; /* oldest first, so that a lone thread always gets the same */

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* A program may close descriptors that it didn't open, and get their numbers again. */
static bool is_connected(const struct session *session)
{
    struct stat status;

    return session->fd >= 0 && old_glibc_stat(session->fd, "", &status, AT_EMPTY_PATH) == 0 &&
           S_ISSOCK(status.st_mode) && status.st_ino == session->inode;
}

static void close_socket(struct session *session)
{
    if (is_connected(session))
        close(session->fd);
    session->fd = -1;
}

/* This ends the keeper, even if a child of the program has a copy of the socket. */
static void hang_up(struct session *session)
{
    lock();
    if (is_connected(session))
        shutdown(session->fd, SHUT_RDWR);
    close_socket(session);
    unlock();
    keeper_reap_parent(session->keepers_parent);
    session->keepers_parent = 0;
}

/* The keepers stay the parent's. A session that was taken stays so, since a link may still point to it. */
static void leave_to_parent(void)
{
    for (struct session *session = sessions; session; session = session->next) {
        close_socket(session);
        session->keepers_parent = 0;
        session->kind = session->is_taken ? SESSION_ANY : session->kind;
    }
    released = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    unlock();
}

static __attribute__((constructor)) void guard_forks(void)
{
    pthread_atfork(lock, unlock, leave_to_parent);
}

static void connect_keeper(struct session *session, const char *program)
{
    struct stat status = {0};
    int ends[2];

    hang_up(session);
    lock(); /* A fork must not come between making the socket and noting it. */
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        session->fd = fcntl(ends[0], F_DUPFD_CLOEXEC, FIRST_OWN_FD);
        if (session->fd < 0)
            session->fd = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(ends[0]);
        if (session->fd >= 0 && old_glibc_stat(session->fd, "", &status, AT_EMPTY_PATH) == 0)
            session->keepers_parent = keeper_start(program, ends[1]);
        session->inode = status.st_ino;
        close(ends[1]);
    }
    unlock();
}

/* Call it with the lock. NULL when memory has run out, or when a flow callback compiles within its own compile. */
static struct session *claim(struct library *library, enum session_kind kind)
{
    struct session **place = &sessions;

    for (; *place; place = &(*place)->next) {
        struct session *session = *place;

        if (session->library != library || session->kind != kind)
            continue;
        while (kind == SESSION_WITH_PCH && session->is_taken) {
            if (pthread_equal(session->taker, pthread_self()))
                return NULL;
            pthread_cond_wait(&released, &mutex);
        }
        if (!session->is_taken)
            break;
    }
    if (!*place && (*place = calloc(1, sizeof(**place))))
        **place = (struct session){.library = library, .kind = kind, .fd = -1};
    if (*place) {
        (*place)->is_taken = true;
        (*place)->taker = pthread_self();
    }
    return *place;
}

/* A keeper that has left has closed its end. */
static bool is_alive(const struct session *session)
{
    return is_connected(session) && poll(&(struct pollfd){session->fd, POLLIN, 0}, 1, 0) <= 0;
}

struct session *session_take(struct library *library, enum session_kind kind)
{
    const char *program = getenv(JIT_KEEPER_VARIABLE);
    int cancel_state;

    if (!program || !program[0] || !loader_is_for_this_user())
        return NULL;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    lock();
    struct session *session = claim(library, kind);
    unlock();
    if (session && !is_alive(session))
        connect_keeper(session, program);
    pthread_setcancelstate(cancel_state, NULL);
    return session;
}

static bool await_reply(int fd, flow_callback *callback, void *payload)
{
    while (callback && poll(&(struct pollfd){fd, POLLIN, 0}, 1, CALLBACK_INTERVAL_MS) <= 0)
        if (callback(payload, NULL))
            return false;
    return true;
}

/* These paths mean something else in another process. Only stdout and stderr go with a request. */
static bool names_own_descriptor(const struct jit_message *request)
{
    static const char *const paths[] = {"/proc/self/", "/proc/thread-self/", "/dev/fd/", "/dev/stdin"};
    static const enum jit_tag tags[] = {JIT_OPTION, JIT_INPUT_FILE, JIT_NAME, JIT_SOURCE, JIT_HEADER};

    for (size_t tag = 0; tag < sizeof(tags) / sizeof(*tags); tag++)
        JIT_EACH (field, request, tags[tag])
            for (size_t i = 0; i < sizeof(paths) / sizeof(*paths); i++)
                if (strstr(field->bytes, paths[i]))
                    return true;
    return false;
}

/* umask() can't read it without changing it under other threads. */
static void add_umask(struct jit_message *request)
{
    FILE *status = fopen("/proc/self/status", "re");
    char line[64];

    while (status && fgets(line, sizeof(line), status)) {
        if (loader_starts_with(line, "Umask:")) {
            jit_add_string(request, JIT_UMASK, line + strlen("Umask:"));
            break;
        }
    }
    if (status)
        fclose(status);
}

bool session_ask(struct session *session, enum jit_call call, const struct jit_message *request,
                 flow_callback *callback, void *payload, struct jit_message *reply)
{
    AUTO_JIT struct jit_message whole = {0};
    int cancel_state, saved_errno = errno;

    if (!session || names_own_descriptor(request))
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    char *folder = getcwd(NULL, 0);
    jit_add(&whole, JIT_CALL, (int)call, session->library->path, strlen(session->library->path));
    jit_add_string(&whole, JIT_FOLDER, folder);
    free(folder);
    add_umask(&whole);
    for (char **variable = environ; variable && *variable; variable++)
        jit_add_string(&whole, JIT_VARIABLE, *variable);
    jit_add_all(&whole, request);

    bool is_answered = is_connected(session) && jit_send_request(session->fd, &whole) &&
                       await_reply(session->fd, callback, payload) && jit_receive(session->fd, reply);
    if (!is_answered)
        hang_up(session);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return is_answered && jit_find(reply, JIT_STATUS);
}

void session_release(struct session *session)
{
    if (!session)
        return;
    lock();
    session->is_taken = false;
    pthread_cond_broadcast(&released);
    unlock();
}

void session_close(struct session *session)
{
    if (!session)
        return;
    hang_up(session);
    session_release(session);
}
