/* Where ptxwatch keeps its things: all under PTXWATCH_HOME, or else in the XDG folders. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <sys/socket.h>
#include <sys/un.h>

#define HOME_VARIABLES "PTXWATCH_HOME XDG_RUNTIME_DIR XDG_STATE_HOME XDG_CONFIG_HOME HOME"

/* Owns its strings, which are absolute. */
struct home {
    char *runtime; /* the socket and the locks */
    char *state;   /* the history and all that goes with it */
    char *socket, *config, *database, *log, *gpu_lock;
    char *spool;     /* records that wait for a daemon */
    char *snapshots; /* blobs of sources */
    char *cache;     /* results of probes; safe to delete */
};

void home_init(struct home *home);
/* For a process whose environment is someone else's. A NULL `json` means the environment's home after all. */
void home_init_from(struct home *home, const json_t *json);
json_t *home_json(const struct home *home);
/* Makes a chosen PTXWATCH_HOME absolute, for children that run in other folders. */
void home_pin(const struct home *home);
void home_fini(struct home *home);
/* Makes the folders, private to this user, and refuses ones that belong to another. */
int home_prepare(const struct home *home, struct error *err);
/* The same for the state's alone. */
int home_prepare_state(const struct home *home, struct error *err);
/* And for any other folder. */
int home_prepare_folder(const char *folder, struct error *err);
/* Calls bind or connect on `fd` with the socket's address, however long its path. Returns 0 or -errno. */
int home_attach_socket(const struct home *home, int fd, bool serve);
/* Who is at the other end of a Unix socket: for a client, whoever began to listen, which may be systemd. */
struct ucred home_peer(int fd);
