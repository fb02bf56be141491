/* The notes that the preloaded library leaves while a command runs under `exec`. */
#pragma once

#include "base/json.h"

/* Owns both. */
struct notes {
    struct strings unseen; /* programs and libraries that compiled inside a process, where we can't watch */
    json_t *host_commands; /* an array of {"started_at", "cwd", "argv"} */
};

/* Has the library write them to a new file in `state`. The caller frees its path. */
char *notes_begin(const char *state);
/* Reads the file, and removes it. With no `path` there are no notes. */
void notes_collect(struct notes *notes, const char *path);
void notes_fini(struct notes *notes);
