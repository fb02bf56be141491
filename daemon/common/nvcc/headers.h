/* Finding the user's headers as the preprocessor would, without running it. */
#pragma once

#include "base/table.h"
#include "nvcc/command.h"

struct header_folder {
    char *path;
    bool is_on_command; /* by -I or -isystem */
    bool is_foreign;    /* the toolkit's */
};

/* Owns everything in it. */
struct headers {
    VEC(struct header_folder) folders; /* in the order of the search */
    struct table known;                /* by path as written */
    struct strings real_paths;
};

/* The length of the "name" or <name> that `text` starts with, or 0. */
size_t headers_spelling_length(const char *text);
/* Reads the command, and the variables of this process that add folders. */
void headers_init(struct headers *headers, const struct command *command);
/*
 * The real path of the header that `spelling`, with its quotes or brackets, names in a file of the folder `beside`.
 * NULL if there is none, or it is the system's or the toolkit's. `headers` owns it. `needs_path` tells that a copy
 * of the files, compiled with the copies of the -I and -isystem folders, wouldn't find it by that spelling.
 */
const char *headers_find(struct headers *headers, const char *beside, const char *spelling, bool *needs_path);
void headers_fini(struct headers *headers);
