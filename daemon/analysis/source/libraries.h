/* Telling the user's own files from those of the libraries that came into the snapshot with them. */
#pragma once

#include "nvcc/command.h"
#include "source/source.h"

/* Sets `is_library` of each source. The command has a source. */
void libraries_mark(struct program *program, const struct command *command);
/* Whether a header of this compile is a library's. */
bool libraries_hold(const struct command *command, const char *path);
