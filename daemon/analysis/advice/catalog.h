/* The commands and files of a build's compiles, read from their snapshots without compiling anything. */
#pragma once

#include "advice/build.h"

/* Owns everything but the build. */
struct catalog {
    const struct build *build;
    const char *snapshots;
    compile_list
        compiles;         /* that advice is about: the newest good one of each source and output; costliest first */
    compile_list links;   /* jobs that read objects */
    struct strings paths; /* of the project's own files that those compiles read */
    struct table
        unchecked; /* by path: a job that read the file but can't be tried, as it failed or came from a cache */
    const struct compile *unknown; /* such a job with no snapshot, which may have read anything; or NULL */
    struct command *commands;      /* as the build's compiles */
    struct table by_path;
    VEC(struct catalog_file *) files;
};

void catalog_init(struct catalog *catalog, const struct build *build, const char *snapshots);
void catalog_fini(struct catalog *catalog);
const struct command *catalog_command(const struct catalog *catalog, const struct compile *compile);
/* The compiles that may include the file, or have it as their source; costliest first. */
const compile_list *catalog_readers(const struct catalog *catalog, const char *path);
/* Appends those that may read any of the files, costliest first. */
void catalog_add_readers(const struct catalog *catalog, const struct strings *paths, compile_list *readers);
/* Says why a change to these files can't be compiled with all that read them, or NULL. The caller frees it. */
char *catalog_why_unchecked(const struct catalog *catalog, const struct strings *paths);
/* Whether the source is compiled once, and nothing else in the build reads it. */
bool catalog_is_read_once(const struct catalog *catalog, const char *path);
bool catalog_has_main(struct catalog *catalog, const struct compile *compile);
/* Equal for compiles whose objects, as far as is known, go into the same programs. The caller frees it. */
char *catalog_destination(const struct catalog *catalog, const struct compile *compile);
/* A program of this file alone, parsed with every branch of its #ifs; or NULL. The catalog owns it. */
const struct program *catalog_program(struct catalog *catalog, const char *path);
const struct source *catalog_source(struct catalog *catalog, const char *path);
/* Whether the file defines a variable that may change, with one of these words, such as "static __constant__". */
bool catalog_has_state(struct catalog *catalog, const char *path, const char *words);
/* The line of the source's first or last #include, or 0. */
int catalog_first_include(const struct source *source);
int catalog_last_include(const struct source *source);
