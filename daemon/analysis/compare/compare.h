/*
 * Whether two sets of objects are the same program. From all that other files or the loader can get at, it follows
 * the references on both sides in step. What it can't show to be equal is a difference.
 */
#pragma once

#include "compare/differences.h"
#include "compare/harmless.h"

enum kernel_access {
    KERNELS_BY_HOST, /* only the host code can launch a kernel or name a variable */
    KERNELS_BY_NAME, /* the device code is shipped alone, and a program looks things up in it */
};

/* Adds to `differences`. */
void compare_programs(const struct pieces *before, const struct pieces *after, const line_move_list *moves,
                      enum kernel_access access, struct differences *differences);

/* Which of the objects that become one may have initialisers that a program can observe. */
enum initialiser_room {
    ROOM_FOR_NONE,
    ROOM_FOR_FIRST, /* the new object takes the first one's place in every link, so they run when they did */
};

/* The same for objects that are compiled as one. */
void compare_merged(const struct pieces *before, const struct pieces *after, const line_move_list *moves,
                    enum initialiser_room room, struct differences *differences);

/* What an object keeps to itself, and might have to share or reorder in a merge. Empty when zeroed. */
struct file_state {
    bool has_initialisers;    /* that a program can observe */
    struct strings variables; /* the file-local ones that it uses, by their demangled names */
};

/* The caller ends the list. */
void compare_read_state(const struct pieces *object, struct file_state *state);
