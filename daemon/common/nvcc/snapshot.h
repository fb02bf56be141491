/* A compile's command, sources and own headers, as they were when it ran. */
#pragma once

#include "base/blobs.h"
#include "nvcc/command.h"

/* A header that a copy of the file must name by its path: see headers_find. */
struct pinned_include {
    char *spelling, *path;
};

struct snapshot_file {
    char *path; /* absolute */
    struct text content;
    VEC(struct pinned_include) pinned;
};

/* Owns everything in it. */
struct snapshot {
    struct strings words; /* the command, with its options files read in */
    char *compiler;       /* the real path of the program, or NULL */
    char *compiler_stamp; /* changes when that program does */
    VEC(struct snapshot_file) files;
};

/* Reads the sources, and every header that an #include could reach, but for the system's and the toolkit's. */
void snapshot_take(struct snapshot *snapshot, const struct command *command);
/* The same, beginning with the files of `given`, which may be NULL and is left empty. They hide those on disk. */
void snapshot_take_beside(struct snapshot *snapshot, const struct command *command, struct snapshot *given);
int snapshot_save(const struct snapshot *snapshot, const char *folder, struct digest *name, struct error *err);
/* Needs snapshot_fini even when it fails. */
int snapshot_load(struct snapshot *snapshot, const char *folder, const char *name, struct error *err);
/* The same with only the file at `path`; or for NULL, with every file and none of their contents. */
int snapshot_load_one(struct snapshot *snapshot, const char *folder, const char *name, const char *path,
                      struct error *err);
/* Moves the files of `from` that `snapshot` lacks into it. */
void snapshot_move_files(struct snapshot *snapshot, struct snapshot *from);
/* Enters the names of the blobs that a saved snapshot needs. */
void snapshot_list_blobs(const char *folder, const char *name, struct table *names);
/* Equal for equal snapshots. */
struct digest snapshot_digest(const struct snapshot *snapshot);
const struct snapshot_file *snapshot_find(const struct snapshot *snapshot, const char *path);
/* The same for a snapshot from another checkout, where the file that is `source` here was `its_source`. */
const struct snapshot_file *snapshot_find_twin(const struct snapshot *snapshot, const char *its_source,
                                               const char *source, const char *path);
/* Appends the file's `content`, edited or not, with its pinned includes leading to `new_root` in the place of
 * `root`. */
void snapshot_add_copy(struct text *copy, const struct snapshot_file *file, const struct text *content,
                       const char *root, const char *new_root);
void snapshot_fini(struct snapshot *snapshot);
