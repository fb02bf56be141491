/* Clearing away the processes and files of a job whose keeper was killed. */
#pragma once

#include "server/server.h"

/* `job` is its record as begun. The work is done in a process of its own, which nobody need wait for. */
void sweeper_start(struct server *server, const json_t *job);
