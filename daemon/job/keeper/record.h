/* Filling in a job's record from its command, and from what its last attempt used. */
#pragma once

#include "keeper/watch.h"
#include "nvcc/command.h"
#include "protocol/job_record.h"
#include "protocol/order.h"

/* Only variables that change a compile are kept, since the rest of an environment holds secrets. */
#define RECORD_VARIABLES \
    "PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH COMPILER_PATH GCC_EXEC_PREFIX " \
    "CUDA_HOME CUDA_PATH NVCC_CCBIN NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS CUDAFE_FLAGS PTXAS_FLAGS " \
    "NVRTC_APPEND_FLAGS"

/* A new record with what is known before the job runs. `variables` is its environment, or NULL for our own. */
struct job_record *record_begin(const char *key, const struct command *command, char *const *argv,
                                const json_t *variables);
/* Adds the outcome, the figures, and the kernels in the output. `messages` is what the job wrote to stderr. */
void record_finish(struct job_record *record, const struct command *command, struct usage *usage,
                   const char *messages, enum order_kind kind);
