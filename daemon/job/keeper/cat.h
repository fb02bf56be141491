/* A cat, for work that needs a process of its own. A fork of ours would pass for a second keeper. */
#pragma once

#include <sys/types.h>

/* Its output is dropped if `output` is -1. It has no other descriptors, and blocks every signal. */
struct cat {
    int input, output;
    pid_t group; /* the process group that it joins */
};

/* It ends when its input does. Returns its id, or 0 on failure. */
pid_t cat_start(struct cat cat);
