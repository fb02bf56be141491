/* A device link has no lines to edit, but the history may know the sources of its objects. */
#pragma once

#include "nvcc/snapshot.h"
#include "probe/question.h"

/* Turns nvcc's link of objects into one command that compiles their sources and links them.
 * Returns whether it did. */
bool relink_from_sources(struct snapshot *link, const char *cwd, const struct question *question);
