/* Telling the clients that follow `events` what happens to jobs. */
#pragma once

#include "server/server.h"

void events_announce(struct server *server, const char *type, const struct job_record *record);
/* Announces the end of a job, and starts what follows from it. Its id is 0 when it couldn't be stored. */
void events_job_ended(struct server *server, const struct job_record *record);
