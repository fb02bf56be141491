/* The options of nvcc, ptxas, nvlink and clang: which take a value, and what those that matter to us mean. */
#pragma once

#include "nvcc/command.h"

/* Sets the role, name, value and count of an option. `next` is the word after it, or NULL. */
void known_options_read(enum compiler compiler, const char *word, const char *next, struct argument *argument);
