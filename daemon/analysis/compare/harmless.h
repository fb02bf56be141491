/*
 * The differences that don't make two programs different. This is the whole list:
 *
 * - A line number that stands beside its file's name, as in an assert's message, moves with its line. No edit of
 *   the lines above could avoid that.
 * - A source's path may be spelled in another way, as it is when a unity file includes it.
 * - A launch stub keeps its kernel's handle in variables of its own. Two stubs of one kernel may share them.
 * - <iostream>'s initialiser may go from a file that has no other. It only makes sure that the streams exist before
 *   those run. probe/comparable.c turns it into a plain variable.
 * - A file's initialisers may go if they only fill variables that nothing reads; see initialisers.c.
 * - The hash of the file that nvcc puts into the names of unnamed namespaces may differ; pieces.c leaves it out.
 */
#pragma once

#include "compare/pieces.h"

/* From `line` on, the lines of a file with this name have moved by `shift`, up to the next entry for the file. */
struct line_move {
    const char *file; /* borrowed, and without its folder */
    int line, shift;
};

/* In the order of each file's lines. Its owner frees `at`. */
typedef VEC(struct line_move) line_move_list;

/* For two pieces of one kind whose bytes differ. */
bool harmless_bytes(const struct piece *before, const struct piece *after, const line_move_list *moves);
bool harmless_to_share(const struct piece *variable);
