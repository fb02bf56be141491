/* Running the user's own program in the foreground, and ending as it did. */
#pragma once

#include "cli.h"

/* Runs the invocation's command and gives its wait status. With --json, what it prints goes to stderr. */
int child_run(const struct invocation *invocation);
/* The exit status for that wait status. If a signal ended the child, it ends this process too. */
int child_follow(int wait_status);
