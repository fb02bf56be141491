/* Finding jobs and builds in the history. A job comes with its stages and kernels. */
#pragma once

#include "store/projects.h"

/* The job that "job" names: an id, "last" (the default), or a file as lookup_one_path takes it, with "cwd". */
store_task lookup_job;
/*
 * The absolute paths that a user in the folder `cwd` means by `name`, which is a source or a link's output. An
 * absolute name means itself. Any other is the end of a path in the history, and means the nearest files that end
 * so: those below the folder or built there, else those of its project, else all. Gives a new array, which is never
 * empty, or NULL.
 */
json_t *lookup_paths(struct store *store, const json_t *name, const json_t *cwd, struct error *err);
/* The same where only one file will do. Gives a new string, or NULL. */
json_t *lookup_one_path(struct store *store, const json_t *name, const json_t *cwd, struct error *err);
/* The build that "build" names: an id, "last" (the default) or its name. */
store_task lookup_build;
/* The newest successful jobs of "source", in any checkout, before the id "before" if that is given. */
store_task lookup_earlier;
/* The newest successful job that wrote "output". */
store_task lookup_producer;
/* The newest compile of each source and set of flags, of those with a source or a folder under "folder", and
 * perhaps "since" a time. Also the newest link with -dlto of each output, since that makes the machine code. */
store_task lookup_newest_under;
/* The costs of the newest compile of each file that was lately compiled here, oldest first. */
int lookup_visit_latest(struct store *store, store_visitor *visit, void *data, struct error *err);
/* How much comes with a job. One job may have thousands of kernels. */
enum lookup_detail { LOOKUP_BRIEF, LOOKUP_WITH_STAGES, LOOKUP_WHOLE };
/* Completes rows of the view `jobs`, and gives them. Takes the reference to `rows`, which may be NULL. */
json_t *lookup_complete(struct store *store, json_t *rows, enum lookup_detail detail, struct error *err);
/* Imported jobs get their ids out of the order of their starts. */
bool lookup_has_imports(struct store *store);
/* Sets "file", "project" and "repository" to what "source" is called in every checkout. */
void lookup_name_source(json_t *values);

/* The targets that "source" and those name. A checkout without an origin may be any project's. */
#define LOOKUP_TARGETS \
    "SELECT id FROM targets WHERE (file = :file OR file = :source)" \
    " AND (:project IS NULL OR project IN (" PROJECTS_NAME_SQL ", ''))"
/* Of several sources in one command, all but the first stand among its flags. */
#define LOOKUP_LATER_TARGETS \
    "SELECT id FROM targets WHERE instr(replace(flags, '''', '') || ' ', ' ' || :file || ' ')" \
    " AND project = coalesce(" PROJECTS_NAME_SQL ", '')"
