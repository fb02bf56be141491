/*
 * Lending make's job tokens to a compiler that takes some, as `nvcc --jobserver` does. A compiler that is killed
 * can't give them back, and nobody can tell how many it had. So it gets a pipe of its own, which we fill from
 * make's, and whatever we took goes back to make when the attempt ends.
 */
#pragma once

#include "nvcc/command.h"

/* Owns its descriptors and strings. */
struct jobserver {
    int make_fd;       /* make's pipe, or -1 when nothing is lent */
    int own_fd;        /* the compiler's pipe. Both are ours alone, and never block. */
    int job_fds[2];    /* the ends of that pipe for the compiler */
    int named_fds[2];  /* the numbers that MAKEFLAGS gives for make's pipe, or -1 where it gives a path */
    char *makeflags;   /* with the path of our pipe in place of that, or NULL */
    int most_offered;  /* how many tokens may lie in the compiler's pipe */
    struct text taken; /* the tokens that make is owed; they are bytes, and it wants the same ones back */
};

/* Lends nothing unless the command asks for a jobserver and MAKEFLAGS names one that works. */
void jobserver_open(struct jobserver *jobserver, const struct command *command, int threads);
/* For the job's process before its exec: puts our pipe in the place of make's. */
void jobserver_enter(const struct jobserver *jobserver);
/* Call it often while the job runs. It offers tokens that make doesn't need, and returns those that it may. */
void jobserver_trade(struct jobserver *jobserver);
/* Call it once the job is gone. */
void jobserver_close(struct jobserver *jobserver);
