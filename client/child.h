/* Running the user's own program in the foreground, and ending as it did. */
#pragma once

#include "cli.h"

/*
 * Runs the invocation's command and gives its wait status. Meanwhile a signal to us acts as one to the program. It
 * takes over all inherited descriptors but stderr; with --json we keep stdout too, and what it prints goes to
 * stderr.
 */
int child_run(const struct invocation *invocation);
/* The exit status for that wait status. If a signal ended the child, it ends this process too. */
int child_follow(int wait_status);
