/* The architectures that an nvcc command builds for. */
#pragma once

#include "nvcc/command.h"

/* One way through cicc and ptxas. Both are spelled as the stages have them, such as sm_90a. */
struct target {
    char virtual[16]; /* "" when the command leaves it to nvcc */
    char real[16];    /* "" too when it stops at PTX */
};

/* The command's target that a stage or kernel of `arch` belongs to; with NULL, its first. */
struct target targets_find(const struct command *command, const char *arch);

/* Appends each virtual architecture that it names, once, as in sm_90a. */
void targets_list_virtual(const struct command *command, struct strings *archs);
