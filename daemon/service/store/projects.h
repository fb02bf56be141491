/* Which project a compile belongs to. Totals never add up across projects or hosts. */
#pragma once

#include "store/store.h"

/* What is known of a compile. All of it is borrowed, and any of it may be NULL. */
struct compile_origin {
    const char *project; /* the name of its checkout's origin */
    const char *file, *flags, *source, *cwd;
};

/* Points into the job. */
struct compile_origin projects_origin_of(const json_t *job);
/* A build tool's own tests of the compiler, and the preprocessing that a cache asks for. */
bool projects_is_incidental(const struct compile_origin *compile);
/* The name of the checkout's origin, or else a folder; NULL for a compile of no project. The caller frees it. */
char *projects_name(const struct compile_origin *compile);

/*
 * Gives the rows of `full_builds`, each with its "costliest" file, and the one that fits the input best first: it
 * has the "project" and the "host" that are asked for, the most of the "build" with that id, or it holds "folder".
 * A name that no row has is an error.
 */
store_task projects_rank;
