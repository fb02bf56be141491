/* One compile as a build of one, or as a part of the build that it ran in, so that its changes can be judged. */
#pragma once

#include "change/catalog.h"

/* Empty when zeroed. Never moves. */
struct surroundings {
    struct compile own; /* borrows from the subject */
    struct build build;
    struct catalog catalog;
};

/* The first call reads the history. `before` is what the subject's command costs unchanged, and is borrowed. */
struct catalog *surroundings_catalog(struct surroundings *surroundings, struct subject *subject,
                                     const struct measurement *before);
void surroundings_fini(struct surroundings *surroundings);
