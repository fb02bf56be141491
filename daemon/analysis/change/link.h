/* A command that makes a program, a library or a device link's object out of objects. */
#pragma once

#include "base/table.h"
#include "probe/recipe.h"

/* Owns everything in it. Its paths are absolute, with no symbolic link in them. */
struct link {
    struct strings words; /* from the program on; for an archive, only that */
    char *cwd, *output;
    struct strings inputs; /* objects, libraries and sources, in order */
    bool is_archive;
};

typedef VEC(struct link) link_list;

/* Both pass over a command that is no link. A later link of one output replaces the earlier, or for an archive adds
 * to it. */
void links_add_command(link_list *links, const struct command *command);
void links_add_archiver(link_list *links, char *const *argv, const char *cwd);
bool links_is_archiver(const char *program);
void links_fini(link_list *links);

/* Whether it takes members from a library of the project's. Its replay then lists them. */
bool link_reads_archive(const struct link *link);
/* Appends the names of the members that a replay's messages list, each once. */
void link_list_members(const struct link *link, const char *messages, struct strings *members);

/* The one name that a link's inputs and outputs go by. The caller frees it. */
char *link_name_file(const char *cwd, const char *path);
/*
 * The command again, with its output in `folder`. `replacements` gives, by input, the file to read in its place, or
 * "" to leave it out. Nothing is written outside `folder`.
 */
void link_replay(const struct link *link, const struct table *replacements, const char *folder,
                 struct replay *replay);
