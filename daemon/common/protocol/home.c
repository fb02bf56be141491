#include "protocol/home.h"

#include "base/files.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static char *xdg_folder(const char *variable, const char *below_home)
{
    const char *folder = getenv(variable);

    if (starts_with(folder, "/"))
        return xformat("%s/ptxwatch", folder);
    if (!below_home)
        return xformat("/tmp/ptxwatch-%d", (int)geteuid());
    const char *user_home = getenv("HOME");
    if (!starts_with(user_home, "/")) {
        const struct passwd *user = getpwuid(geteuid());

        user_home = user ? user->pw_dir : "/nonexistent";
    }
    return xformat("%s/%s/ptxwatch", user_home, below_home);
}

static void name_files(struct home *home)
{
    home->socket = xformat("%s/socket", home->runtime);
    home->gpu_lock = xformat("%s/gpu.lock", home->runtime);
    home->database = xformat("%s/history.db", home->state);
    home->log = xformat("%s/daemon.log", home->state);
    home->spool = xformat("%s/spool", home->state);
    home->snapshots = xformat("%s/snapshots", home->state);
    home->cache = xformat("%s/cache", home->state);
}

/* A build host's administrator may run a daemon for each user, with systemd/ptxwatchd@.socket. */
static char *runtime_folder(void)
{
    char *provided = xformat("/run/ptxwatch/%d", (int)geteuid());

    if (access(provided, W_OK) == 0)
        return provided;
    free(provided);
    return xdg_folder("XDG_RUNTIME_DIR", NULL);
}

void home_init(struct home *home)
{
    const char *chosen = getenv("PTXWATCH_HOME");
    AUTO_FREE char *config_folder = NULL;

    if (chosen && chosen[0]) {
        AUTO_FREE char *current = path_current();

        home->state = path_absolute(current, chosen);
        home->runtime = xstrdup(home->state);
        config_folder = xstrdup(home->state);
    } else {
        home->runtime = runtime_folder();
        home->state = xdg_folder("XDG_STATE_HOME", ".local/state");
        config_folder = xdg_folder("XDG_CONFIG_HOME", ".config");
    }
    home->config = xformat("%s/config", config_folder);
    name_files(home);
}

void home_init_from(struct home *home, const json_t *json)
{
    if (!json_is_string_array(json) || json_array_size(json) != 3) {
        home_init(home);
        return;
    }
    home->runtime = json_bytes(json_array_get(json, 0));
    home->state = json_bytes(json_array_get(json, 1));
    home->config = json_bytes(json_array_get(json, 2));
    name_files(home);
}

json_t *home_json(const struct home *home)
{
    return json_of_strings((char *[]){home->runtime, home->state, home->config, NULL});
}

void home_pin(const struct home *home)
{
    const char *chosen = getenv("PTXWATCH_HOME");

    if (chosen && chosen[0])
        setenv("PTXWATCH_HOME", home->state, 1);
}

void home_fini(struct home *home)
{
    char *owned[] = {home->runtime, home->state, home->socket,    home->config, home->database,
                     home->log,     home->spool, home->snapshots, home->cache,  home->gpu_lock};

    for (size_t i = 0; i < COUNT(owned); i++)
        free(owned[i]);
}

int home_prepare_folder(const char *folder, struct error *err)
{
    struct stat status;

    if (files_make_folders(folder, 0700, err) < 0)
        return err->code;
    if (stat(folder, &status) < 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return error_set(err, -EACCES, "%s is not a folder of this user; point PTXWATCH_HOME at one", folder);
    if (status.st_mode & 0022 && !(status.st_mode & S_ISVTX) && chmod(folder, 0700) < 0)
        return error_from_errno(err, "others may write to %s, and that can't be changed", folder);
    return 0;
}

int home_prepare(const struct home *home, struct error *err)
{
    return home_prepare_folder(home->runtime, err) < 0 ? err->code : home_prepare_folder(home->state, err);
}

int home_prepare_state(const struct home *home, struct error *err)
{
    return home_prepare_folder(home->state, err);
}

int home_attach_socket(const struct home *home, int fd, bool serve)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t room = sizeof(address.sun_path);
    int folder = -1;

    if ((size_t)snprintf(address.sun_path, room, "%s", home->socket) >= room) {
        folder = open(home->runtime, O_PATH | O_CLOEXEC);
        if (folder < 0)
            return -errno;
        snprintf(address.sun_path, room, "/proc/self/fd/%d/socket", folder);
    }
    const struct sockaddr *generic = (const struct sockaddr *)&address;
    int rc = (serve ? bind(fd, generic, sizeof(address)) : connect(fd, generic, sizeof(address))) < 0 ? -errno : 0;
    if (folder >= 0)
        close(folder);
    return rc;
}

struct ucred home_peer(int fd)
{
    struct ucred peer = {.uid = (uid_t)-1};
    socklen_t size = sizeof(peer);

    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return peer;
}
