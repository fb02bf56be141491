/* What a change asks of the build's own files, and the editors of those for each build system. */
#pragma once

#include "base/json.h"
#include "fix_checkout.h"

/* Sources that the build is to treat in a new way. It borrows everything. */
struct build_edit {
    const json_t *jobs;             /* that compiled them; at least one, and all of one build file */
    const char *unity;              /* the new file that takes the first one's place, and stands for all; or NULL */
    const char *part;               /* or a new file that is compiled beside the one source, and in the same way */
    const struct strings *flags;    /* or else, to add to their commands */
    const struct strings *products; /* of the build's links */
    char *const *build;             /* the user's command */
};

/* Both give the file that has the job's rule, which the caller frees, or NULL if it isn't that system's. */
char *build_edit_find_cmake_list(const json_t *job);
char *build_edit_find_makefile(const json_t *job, char *const *build);
/* The caller frees it. NULL for a job that isn't CMake's. */
char *build_edit_name_cmake_target(const json_t *job);
/* Flags with -x make the sources C++, and so hand them to the host compiler. */
int build_edit_cmake(struct fix_checkout *checkout, const char *path, const struct build_edit *edit,
                     struct error *err);
int build_edit_make(struct fix_checkout *checkout, const char *path, const struct build_edit *edit,
                    struct error *err);
