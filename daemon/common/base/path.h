/* File names. The caller frees every `char *` result. */
#pragma once

#include "base/mem.h"

/* Points into `path`. */
const char *path_base(const char *path);
/* Points into `path`: its last suffix with the dot, or "". */
const char *path_suffix(const char *path);
char *path_folder(const char *path);
/* `path` as seen from the absolute `folder`, without "." or ".." parts. */
char *path_absolute(const char *folder, const char *path);
/* As path_absolute, with links among the folders followed where they exist, so that a file has one name. */
char *path_resolve(const char *folder, const char *path);
/* The same for a folder, which may be a link itself. */
char *path_resolve_folder(const char *folder, const char *path);
/* The file that `path` leads to through any links, or `path` itself when there is none. */
char *path_behind_links(const char *path);
/* Points into `path`: its part below `folder`, or all of it when it lies elsewhere. */
const char *path_below(const char *folder, const char *path);
/* Whether `path` is `folder` or lies below it. */
bool path_holds(const char *folder, const char *path);
/* The way from `folder` to `path`, which are both absolute. */
char *path_relative(const char *folder, const char *path);
/* The file that a shell would run for `name`, or NULL. */
char *path_find_program(const char *name, const char *search_path, const char *folder);
/* A file in the running program's folder. */
char *path_beside_self(const char *name);
/* Our libptxwatch-`name`.so, beside the running program or where it is installed; NULL when it is missing. */
char *path_find_library(const char *name);
char *path_current(void);
const char *path_temp_folder(void);
