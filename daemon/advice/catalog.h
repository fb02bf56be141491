/* The commands and files of a build's compiles, read from their snapshots without compiling anything. */
#pragma once

#include "advice/build.h"

/* Owns everything but the build. */
struct catalog {
    const struct build *build;
    const char *snapshots;
    compile_list
        compiles;       /* that advice is about: the newest good one of each source and output; costliest first */
    compile_list links; /* jobs that read objects */
    struct command *commands; /* as the build's compiles */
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
/* A program of this file alone, parsed with every branch of its #ifs; or NULL. The catalog owns it. */
const struct program *catalog_program(struct catalog *catalog, const char *path);
const struct source *catalog_source(struct catalog *catalog, const char *path);
/* The line of the source's first or last #include, or 0. */
int catalog_first_include(const struct source *source);
int catalog_last_include(const struct source *source);
