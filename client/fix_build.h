/* One run of the user's own build under `exec`, as the history recorded it. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

/* Empty when zeroed. Owns everything in it. */
struct fix_build {
    json_t *summary, *jobs;  /* as the methods `build` and `history` give them */
    json_t *by_source;       /* the same jobs */
    struct strings products; /* of its links, once the daemon has named them */
    double host_cpu_s;       /* of the sources that `fix` has handed to the host compiler, and are no jobs */
};

/* Runs the build, and then the shell command `test` unless that is NULL. An error ends with the last of their
 * output. */
int fix_build_run(struct fix_build *build, char *const *argv, const char *test, struct error *err);
void fix_build_fini(struct fix_build *build);
/* The job that compiled this source, or NULL. */
const json_t *fix_build_find(const struct fix_build *build, const char *source);
/* Removes the objects that it made, so that a command which builds only what is out of date makes them again. */
void fix_build_remove_objects(const struct fix_build *build);
/* Its CPU time, wall time and peak memory. */
json_t *fix_build_figures(const struct fix_build *build);
