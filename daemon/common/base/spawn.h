/*
 * Starting a program without copying our memory. posix_spawn does that too, but in glibc 2.28 it can neither change
 * the folder, nor close all descriptors, nor pass on one that closes on exec.
 */
#pragma once

#include <sys/types.h>

enum spawn_signals {
    SPAWN_SIGNALS_INHERITED, /* ignored and blocked as ours are */
    SPAWN_SIGNALS_DEFAULT,   /* none ignored or blocked */
    SPAWN_SIGNALS_BLOCKED,   /* all blocked */
};

struct spawn {
    const char *program; /* a path */
    char *const *argv, *const *env;
    const char *folder; /* NULL for ours */
    enum spawn_signals signals;
    /* Runs in the child, which shares our memory, so it may only make system calls. It fails with -1 and errno. */
    int (*prepare)(const void *context);
    const void *context;
};

/* Returns 0 once the program runs, or -errno with no child left and `pid` unchanged. */
int spawn_start(const struct spawn *spawn, pid_t *pid);
/* Closes this descriptor and all above it. It only makes system calls. */
void spawn_close_from(int first);
