/* What lies around a job: the build that started it, the commit that it compiles, and its sources as they are. */
#pragma once

#include "base/blobs.h"
#include "base/process.h"
#include "nvcc/snapshot.h"
#include "protocol/home.h"
#include "protocol/job_record.h"

#include <pthread.h>

/* Sets the record's build unless it has one, and gives the nearest keeper above this process, or 0. */
pid_t context_read_ancestors(struct job_record *record);

/* Gathered beside the running job. Zero it, and set the first three. */
struct context {
    const struct command *command;
    const struct home *home;
    struct snapshot *given; /* files that were passed in memory, which it takes; or NULL */
    struct capture git;
    pthread_t thread;
    bool threaded;
    struct digest snapshot; /* "" when there is none */
    char *toolkit;
};

/* Asks about the checkout that holds `path`. It forks, so it comes before any thread is started. */
void context_ask_git(struct context *context, const char *path);
/* It starts a thread, so it comes after the job's fork. */
void context_take_snapshot(struct context *context);
/* Waits for both, adds what they found to the record, and frees the context. `seen_compiler` may be NULL. */
void context_finish(struct context *context, const char *seen_compiler, struct job_record *record);
