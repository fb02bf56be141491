/* The processes below this one, as /proc shows them. The caller must be a subreaper, so that none gets away. */
#pragma once

#include "base/mem.h"

#include <sys/types.h>

struct process {
    pid_t pid, parent;
    char state;               /* as in proc(5) */
    uint64_t ignored_signals; /* bit 0 is signal 1 */
    int stat_fd;
    char program[16];
    bool forked;  /* it still runs its parent's program */
    double cpu_s; /* its own */
    int64_t resident_bytes;
    int stage; /* for the caller; starts as -1 */
};

/* Owns the processes' descriptors. */
struct tree {
    VEC(struct process) processes; /* parents first */
    int64_t resident_bytes;
    double cpu_s;             /* of the living, and of the children that they have reaped */
    bool maps_large_files;    /* so that the kernel's own high-water marks count page cache */
    pid_t bystander, witness; /* children of ours that are no part of the job; the caller may set them */
    pid_t resumed;            /* see tree_resume */
    double earlier_cpu_s;
    int loadavg_fd;
    pid_t newest_pid, checked_pid;
    double walked_at;
};

void tree_init(struct tree *tree, pid_t root);
/* After tree_init, for a root that has no children yet and may be old: its CPU time so far isn't counted. */
void tree_resume(struct tree *tree, pid_t root, double earlier_cpu_s);
void tree_sample(struct tree *tree);
/* The executable of the first process that has one of these names, or NULL. The caller frees it. */
char *tree_find_program(const struct tree *tree, const char *names);
/* Whether, at the last sample, some process was in this state. */
bool tree_has_state(const struct tree *tree, char state);
/* Whether, at the last sample, some process lived that doesn't ignore the signal. */
bool tree_heeds(const struct tree *tree, int number);
/* Signals the processes of the last sample, parents first. Another keeper's are left to their own launcher. */
void tree_signal(const struct tree *tree, int number);
/* Sends SIGKILL to every descendant. One that is forking may need a second call. */
void tree_kill(struct tree *tree);
void tree_fini(struct tree *tree);
