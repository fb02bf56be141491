/*
 * A process that only sits in the job's process group with every signal blocked. A launcher can't tell whether a
 * signal came to it alone or to the whole group, and a second one would end make in the middle of cleaning up.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* `pid` is 0 when there is none. It ends by itself when we do. */
struct witness {
    pid_t pid;
    int fd;
};

struct witness witness_start(pid_t group);
bool witness_saw(const struct witness *witness, int number);
/* Kills and reaps it. Ending twice is harmless. */
void witness_end(struct witness *witness);
