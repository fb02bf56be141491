/* The files that a compiler writes beside its outputs, and has no chance to clear away when it is killed. */
#pragma once

#include "nvcc/command.h"

#include <sys/types.h>

/* Removes those that were written after `started_s`, by the calendar. It may run nvcc, to ask for their names. */
void leftovers_remove(const struct command *command, double started_s);
/* The same for what the nvcc of this id had in our own TMPDIR. Even on SIGTERM, nvcc 13.0 leaves some of that. */
void leftovers_remove_temp_files(const struct command *command, pid_t nvcc, double started_s);
