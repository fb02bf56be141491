/* Running one process tree under limits: by sampling, and in a cgroup too when there is one. */
#pragma once

#include "keeper/curve.h"
#include "keeper/jobserver.h"
#include "keeper/pace.h"
#include "keeper/pause.h"
#include "keeper/stages.h"
#include "keeper/witness.h"
#include "protocol/limits.h"

#include <signal.h>

enum ending { ENDED_ITSELF, ENDED_MEMORY, ENDED_TIME, ENDED_CPU, ENDED_CANCELLED, ENDED_EVICTED };

/* Whether the processes that a command leaves running when it ends by itself may go on. */
enum sparing {
    SPARE_NEVER,
    SPARE_UNLESS_KILLED, /* by its status, it or a stage died of a signal; the other stages would have no limits */
    SPARE_ALWAYS,
};

/* What the process tree of one attempt used, and how it ended. Owns all that it points to. */
struct usage {
    enum ending ending;
    int wait_status;
    double wall_s, cpu_s;
    int64_t resident_bytes, peak_bytes;
    stage_list stages;
    struct curve curve;
    struct pace pace;
    char *compiler;           /* the toolkit's program that was seen to run, behind any wrapper; or NULL */
    VEC(pid_t) stopped_nvccs; /* those that ran when the job was stopped */
    bool started, in_cgroup;
    bool has_survivors; /* processes of the job were spared */
};

struct watch {
    /* Set by the caller. */
    struct limits limits;
    int64_t expected_bytes,
        pool_bytes;           /* past the first, the daemon must soon hear of growth; 0 without a daemon */
    int lifeline;             /* readable means cancel; a launcher writes the signal that it got, as a byte */
    bool launched;            /* our parent is a launcher, and the job has its descriptors */
    bool cleans_up;           /* only the job knows what it leaves half done, so it gets a signal before SIGKILL */
    int stdout_fd, stderr_fd; /* for the job; -1 leaves ours */
    enum sparing spares;
    char *mark;                  /* NAME=VALUE, to add to its environment; or NULL */
    struct jobserver *jobserver; /* or NULL */
    const char *cgroup;          /* or NULL */
    pid_t bystander;             /* a child of ours that is no part of the job, or 0 */
    /* Called after each sample, and sooner when `news_fd` is readable. It may set usage.ending. */
    void (*on_sample)(void *data, bool has_news);
    void *data;
    int news_fd;
    /* For a root that lives on between jobs: where it answers, else 0, and the CPU time that isn't this job's. */
    int answer_fd;
    double earlier_cpu_s;

    struct usage usage;
    enum pause pause; /* as of the last sample */

    int signal_fd;
    sigset_t inherited_mask;
    pid_t inherited_group, root;
    struct witness witness;
    double started_at; /* moved on by the time that the job was suspended */
};

/* Leaves the owner's process group, so that a signal for the whole build leaves someone to clean up. */
void watch_init(struct watch *watch);
/* Waits until `fd` is readable, for at most `timeout_ms`. Returns 1, 0 on time-out, or -1 if cancelled first. */
int watch_wait_for(struct watch *watch, int fd, int timeout_ms);
/* Leaves it zeroed, for the next attempt. */
void watch_usage_fini(struct usage *usage);
int watch_start(struct watch *watch, char *const *argv, struct error *err);
/* Returns when no process of the tree is left, but for those that are spared. */
void watch_to_end(struct watch *watch);
/* The same, unless the root answers first, which gives true. */
bool watch_to_answer(struct watch *watch);
