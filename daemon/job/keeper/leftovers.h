/* The files that a compiler writes beside its outputs, and has no chance to clear away when it is killed. */
#pragma once

#include "nvcc/command.h"

/* Removes those that were written after `started_s`, by the calendar. It may run nvcc, to ask for their names. */
void leftovers_remove(const struct command *command, double started_s);
