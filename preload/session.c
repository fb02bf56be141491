#include "session.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLBACK_INTERVAL_MS = 10 };

/* Never freed, but used again. */
struct session {
    struct library *library;
    enum session_kind kind;
    bool is_taken;
    pthread_t taker;
    int fd; /* -1 without a keeper */
    ino_t inode;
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

    return session->fd >= 0 && fstat(session->fd, &status) == 0 && S_ISSOCK(status.st_mode) &&
           status.st_ino == session->inode;
}

static void hang_up(struct session *session)
{
    if (is_connected(session))
        close(session->fd);
    session->fd = -1;
}

/* The keepers stay the parent's. A session that was taken stays so, since a link may still point to it. */
static void leave_to_parent(void)
{
    for (struct session *session = sessions; session; session = session->next) {
        hang_up(session);
        session->kind = session->is_taken ? SESSION_ANY : session->kind;
    }
    released = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    unlock();
}

static void guard_forks(void)
{
    pthread_atfork(lock, unlock, leave_to_parent);
}

/* The process that we start forks the keeper and exits, so that the program has no child that it doesn't know. */
static bool spawn_keeper(const char *program, int fd)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    pid_t pid;

    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, JIT_KEEPER_FD);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, JIT_KEEPER_FD + 1);
    int failure = posix_spawn(&pid, program, &actions, &attributes,
                              (char *[]){(char *)program, JIT_KEEPER_OPTION, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    while (!failure && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    return !failure;
}

static void connect_keeper(struct session *session, const char *program)
{
    struct stat status = {0};
    int ends[2];

    lock(); /* A fork must not come between making the socket and noting it. */
    hang_up(session);
    bool is_made = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    if (is_made) {
        session->fd = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1); /* The program may have closed stdout. */
        close(ends[0]);
        if (session->fd >= 0)
            fstat(session->fd, &status);
        session->inode = status.st_ino;
        if (!spawn_keeper(program, ends[1]))
            hang_up(session);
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
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *program = getenv(JIT_KEEPER_VARIABLE);
    int cancel_state;

    if (!program || !program[0])
        return NULL;
    pthread_once(&once, guard_forks);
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

bool session_ask(struct session *session, enum jit_call call, const struct jit_message *request,
                 flow_callback *callback, void *payload, struct jit_message *reply)
{
    AUTO_JIT struct jit_message whole = {0};
    int cancel_state, saved_errno = errno;

    if (!session)
        return false;
    char *folder = getcwd(NULL, 0);
    jit_add(&whole, JIT_CALL, (int)call, session->library->path, strlen(session->library->path));
    jit_add_string(&whole, JIT_FOLDER, folder);
    free(folder);
    for (char **variable = environ; variable && *variable; variable++)
        jit_add_string(&whole, JIT_VARIABLE, *variable);
    jit_add_all(&whole, request);

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool is_answered = is_connected(session) && jit_send_request(session->fd, &whole) &&
                       await_reply(session->fd, callback, payload) && jit_receive(session->fd, reply);
    if (!is_answered) {
        lock();
        hang_up(session);
        unlock();
    }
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
    lock();
    hang_up(session);
    unlock();
    session_release(session);
}
