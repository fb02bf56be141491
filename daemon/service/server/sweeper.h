/* Clearing away the processes and files of a job whose keeper was killed. */
#pragma once

#include "server/server.h"

/* The work is done in a process of its own, which nobody need wait for. */
void sweeper_start(struct server *server, const struct job_record *record);
