/* The commands and files of a build's compiles and links, read without compiling anything. */
#pragma once

#include "change/build.h"
#include "change/includers.h"
#include "change/link.h"

typedef VEC(const char *) path_list;

/* Owns everything but the prober, the build and `own`. */
struct catalog {
    struct prober *prober;
    const struct build *build;
    const struct compile *own; /* the compile that the question is about; NULL for one about a build */
    compile_list
        compiles; /* that advice is about: the newest good one of each source and output; costliest first */
    link_list links;

    VEC(struct compile *) others; /* that are no jobs of the build; see reach.c */
    VEC(struct job) listed; /* the commands of the host compiler, and of compile_commands.json once it is read */
    struct includers includers; /* empty until a reach is looked for */
    bool has_read_compile_commands;
    struct table by_path;
    VEC(struct catalog_file *) files;
    struct table by_compile; /* indexes into the next */
    VEC(path_list) own_files;
};

/* Fills in the commands of the build's compiles. `own` may be NULL, and takes the place of its like in the build.
 */
void catalog_init(struct catalog *catalog, struct prober *prober, struct build *build, const struct compile *own);
void catalog_fini(struct catalog *catalog);
/* Enters a command of compile_commands.json or the host compiler's: each source that it compiles, and its link. */
void catalog_list_command(struct catalog *catalog, const json_t *entry);
/* Takes the job, and enters the files that it reads today. */
const struct compile *catalog_add_other(struct catalog *catalog, struct job job, enum command_origin origin);
/* Makes compiles of the listed commands for this source. Gives the last, or NULL if there is none. */
const struct compile *catalog_adopt_listed(struct catalog *catalog, const char *source);
/* The compiles so far that may include the file, or have it as their source; the build's come costliest first. */
const compile_list *catalog_readers(const struct catalog *catalog, const char *path);
/* The user's files that the compile may read, in any configuration. */
const path_list *catalog_files_of(const struct catalog *catalog, const struct compile *compile);
/* Whether one of those has it as its source. */
bool catalog_compiles_source(const struct catalog *catalog, const char *path);
/* Appends the outputs of the links that read its object. */
void catalog_list_products(const struct catalog *catalog, const struct compile *compile, struct strings *products);
/* Equal for compiles whose objects go into the same programs and libraries, and NULL if that isn't known. The
 * caller frees it. */
char *catalog_destination(const struct catalog *catalog, const struct compile *compile);
/* A program of this file alone, parsed with every branch of its #ifs; or NULL. The catalog owns it. */
const struct program *catalog_program(struct catalog *catalog, const char *path);
const struct source *catalog_source(struct catalog *catalog, const char *path);

/* Whether one of the user's files that the compile may read has the text, leaving out `except` unless it is NULL.
 */
bool catalog_has_text(struct catalog *catalog, const struct compile *compile, const char *text,
                      const struct source *except);
