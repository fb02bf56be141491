/* Starting a JIT keeper so that the program never meets it: no SIGCHLD, and no child for `wait` to find. */
#pragma once

#include <sys/types.h>

/*
 * Starts `program` as a keeper that serves the socket `fd`; if that fails, the socket's peer sees it closed. Gives
 * 0, or the id of a process that stays as the keeper's parent, for keeper_reap_parent.
 */
pid_t keeper_start(const char *program, int fd);
/* Waits for it, so the keeper must have been hung up on. Takes 0. */
void keeper_reap_parent(pid_t parent);
