/*
 * A process that sits in our process group and only collects signals. A signal doesn't say whether it was sent to
 * us alone or to the whole group, where the user's program has had it already; the witness gets only the second
 * kind.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* `pid` is negative when it couldn't start, and then it has seen nothing. It ends by itself when we do. */
struct signal_witness {
    pid_t pid;
    int fd;
};

/* Call it with every signal blocked. */
struct signal_witness signal_witness_start(void);
/* Whether it got that signal since it was last asked about it. */
bool signal_witness_got(const struct signal_witness *witness, int number);
void signal_witness_end(struct signal_witness *witness);
