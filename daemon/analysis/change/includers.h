/* Which files of a project may include which, by the names in their #include lines. It knows no command. */
#pragma once

#include "base/table.h"
#include "base/text.h"

/* Empty when zeroed. Owns everything in it. */
struct includers {
    struct strings files, roots;
    struct table by_path, lines_by_name, files_by_name; /* the last two go by names without their folders */
    VEC(struct include_line) lines;
    struct text forcing; /* the lines of the build's own files that may give a compile a header */
    VEC(int) namesakes;  /* for each file, the one before it with the same name, or -1 */
};

/* Reads the C, C++ and CUDA files of the checkout that holds `path`, or outside a checkout those below `folder`. */
void includers_add_project(struct includers *includers, const char *path, const char *folder);
void includers_add_file(struct includers *includers, const char *path);
/* Appends the sources that are the file, or may include it through any number of headers. */
void includers_list_sources(const struct includers *includers, const char *path, struct strings *sources);
/* Whether a Makefile or its like may hand the header to compiles that have no #include of it. */
bool includers_may_force(const struct includers *includers, const char *path);
/* Whether the source is of a kind that no command of nvcc's can stand in for, such as the template of one. */
bool includers_is_foreign_source(const char *path);
/* Whether the project has another file of this name, which an #include could mean as well. */
bool includers_know_namesake(const struct includers *includers, const char *path);
void includers_fini(struct includers *includers);
