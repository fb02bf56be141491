/* Errands: searches and GPU runs, each in a process of its own (see errand_main.h), with the answer stored. */
#pragma once

#include "server/server.h"

/* Queues a search that nobody waits for, if the job's record shows a blowup and allows one. */
void errand_consider_background(struct server *server, const json_t *record, int64_t job_id);
void errands_stop_background(struct server *server);
