/* Following the #includes of a compile. */
#pragma once

#include "nvcc/snapshot.h"

/* Adds the command's sources, and the user's headers that they reach, to the snapshot's files. */
void includes_collect(struct snapshot *snapshot, const struct command *command);
