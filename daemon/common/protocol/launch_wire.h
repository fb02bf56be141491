/* What `exec` and the library that it preloads agree on for compilers that the build starts by itself. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* The launcher's path. While it is set, a compiler that starts makes itself a job; within a compile it is unset. */
#define LAUNCH_VARIABLE "PTXWATCH_LAUNCHER"
/* Followed by a variable's name, it holds the value that `exec` gave that variable. */
#define LAUNCH_GAVE "PTXWATCH_GAVE_"

/* `name` has no folder. */
static inline bool launch_is_compiler(const char *name)
{
    return strcmp(name, "nvcc") == 0 || strcmp(name, "ptxas") == 0 ||
           strncmp(name, "ptxas-", strlen("ptxas-")) == 0;
}
