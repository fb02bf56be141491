/* How one source gets by under a cut: the lines of its own that go, and the narrower #includes that it then needs.
 */
#pragma once

#include "includes/cut.h"

/* Empty when zeroed. Owns everything in it. */
struct adaptation {
    include_list gone;      /* the lines of the cut, and the source's own */
    struct strings added;   /* spellings */
    edit_list header_edits; /* the #includes that headers now need themselves; none when the cut is opt-in */
    edit_list source_edits;
    bool *left;   /* by file: whether it is still parsed */
    double share; /* expected to be saved */
};

/* `own` is the source's own slimming, whose lines in the source go too if it saves `least_share` or more. */
void adaptation_plan(struct adaptation *adaptation, const struct study *study, const struct cut *cut,
                     const struct slimming *own, double least_share);
/* The source gets all that it had: from an opt-in cut by doing nothing, and else by including what went. */
void adaptation_keep_all(struct adaptation *adaptation, const struct study *study, const struct cut *cut);
/* Adds to the study's lessons from a compile with it that failed. Returns whether there was anything to learn. */
bool adaptation_learn(const struct adaptation *failed, struct study *study, const struct cut *cut,
                      const char *messages);
/* A sentence that names every header that goes and comes. The caller frees it. */
char *adaptation_describe(const struct strings *gone, const struct strings *added);
void adaptation_fini(struct adaptation *adaptation);
