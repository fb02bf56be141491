/* The compiles that a change touches: those of the build, and those of the project's other files. */
#pragma once

#include "change/catalog.h"
#include "change/change.h"

/* Empty when zeroed. Owns its list and its clause. */
struct reach {
    compile_list compiles;
    bool may_be_wider; /* it may touch files that can't be found or tried */
    char *gap;         /* a clause on a file that it touches and that has no command to try it with; or NULL */
};

/* Both add to `reach`. The first is for edits of these files. */
void reach_of_files(struct catalog *catalog, const struct strings *paths, struct reach *reach);
void reach_of_change(struct catalog *catalog, const struct change *change, struct reach *reach);
/* Whether each of its files has a command of its own, which no job has shown to fail. */
bool reach_is_known(const struct reach *reach);
void reach_fini(struct reach *reach);
#define AUTO_REACH __attribute__((cleanup(reach_fini)))
