/* Which project a compile belongs to. Totals never add up across projects or hosts. */
#pragma once

#include "store/store.h"

/* What is known of a compile. All of it is borrowed, and any of it may be NULL. */
struct compile_origin {
    const char *project; /* the history's name for its checkout's origin */
    const char *file, *flags, *source, *cwd;
};

/* Points into the job. */
struct compile_origin projects_origin_of(const json_t *job);
/* A build tool's own tests of the compiler, and the preprocessing that a cache asks for. */
bool projects_is_incidental(const struct compile_origin *compile);
/* The name of the checkout's origin, or else a folder; NULL for a compile of no project. The caller frees it. */
char *projects_name(const struct compile_origin *compile);

/* The history's name for the checkout with this :repository and :project; see schema/005_repositories.sql. */
#define PROJECTS_NAME_SQL \
    "coalesce((SELECT r.project FROM repositories r WHERE address = :repository)," \
    " (SELECT :repository FROM repositories r WHERE r.project = :project), :project)"
/* Sets the "project" of a job to the history's name for its "repository", and gives a new one its name. */
int projects_enter(struct store *store, json_t *job, struct error *err);

enum projects_verdict { PROJECTS_OUTSIDE, PROJECTS_INSIDE, PROJECTS_UNKNOWN };
/* Whether the file lies in the project, going by the checkouts on this machine. `repository` may be NULL. */
enum projects_verdict projects_locate(const char *project, const char *repository, const char *path);

/*
 * Gives a row for each project and host, with its "repository", its figures from `full_builds` and its "costliest"
 * file. The one that fits the input best is first: it has the "project" and the "host" that are asked for, the most
 * of the "build" that is named, or it holds "folder". A name that no row has is an error. With no such choice, so
 * is a folder in a checkout that has no row.
 */
store_task projects_rank;
