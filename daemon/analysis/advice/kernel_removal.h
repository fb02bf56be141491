/* Where some of a compile's kernels come from, and a change that compiles it without them, to learn what they cost.
 */
#pragma once

#include "advice/advice.h"

enum removal_depth {
    ONLY_OWN_KERNELS, /* which takes no compile */
    WITH_LIBRARY_CALLS,
};

/*
 * Adds the places of the kernels with these names to the advice, and the edits that remove them to `change`.
 * Returns whether they are all instantiations of the user's templates that other files can name.
 */
bool kernel_removal_plan(struct prober *prober, const struct compile *compile, const struct strings *names,
                         enum removal_depth depth, struct advice *advice, struct change *change);
