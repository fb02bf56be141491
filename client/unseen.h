/* The compiles that a build under `exec` made inside its own processes, out of our reach. */
#pragma once

#include "base/text.h"

/* Has the preloaded library list them in a new file in `state`. The caller frees its path. */
char *unseen_begin(const char *state);
/* Appends each program or library that holds such an NVRTC, and removes the file. */
void unseen_finish(const char *list, struct strings *objects);
