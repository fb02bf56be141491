/* A job's record, as the history stores it. */
#pragma once

#include "keeper/watch.h"
#include "nvcc/command.h"

/* Only variables that change a compile are kept, since the rest of an environment holds secrets. */
#define RECORD_VARIABLES \
    "PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH COMPILER_PATH GCC_EXEC_PREFIX " \
    "CUDA_HOME CUDA_PATH NVCC_CCBIN NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS CUDAFE_FLAGS PTXAS_FLAGS " \
    "NVRTC_APPEND_FLAGS"

/*
 * What is known before the job runs, and what admission needs of it: "pipelines", "cores", "is_compile" and
 * "repeatable". `variables` is its environment, or NULL for our own.
 */
json_t *record_begin(const char *key, const struct command *command, char *const *argv, const json_t *variables);
/* Adds the outcome, the figures, and the kernels in the output. `messages` is what the job wrote to stderr. */
void record_finish(json_t *record, const struct command *command, struct usage *usage, const char *messages,
                   bool is_probe);
