/* What a change asks of the build's own files, and the editors of those for each build system. */
#pragma once

#include "base/json.h"
#include "fix_checkout.h"

/* Sources that the build is to treat in a new way. It borrows everything. */
struct build_edit {
    const json_t *jobs;          /* that compiled them; at least one */
    const char *unity;           /* the new file that takes their place, or NULL */
    const struct strings *flags; /* or else, to add to their commands */
    char *const *build;          /* the user's command */
};

/* Whether CMake wrote the job's command. */
bool build_edit_is_for_cmake(const struct build_edit *edit);
int build_edit_cmake(struct fix_checkout *checkout, const struct build_edit *edit, struct error *err);
int build_edit_make(struct fix_checkout *checkout, const struct build_edit *edit, struct error *err);
