/* Errands: searches, GPU runs and long queries, each in a process of its own (see errand_main.h). */
#pragma once

#include "server/server.h"

/* Each lane runs only so many errands at once, so that a query never waits for a search. */
enum errand_lane { IN_FOREGROUND, IN_QUERIES, IN_BACKGROUND };

void errands_init(struct server *server);
/* Queues what nobody waits for: a search if the stored job blew up, and now and then the history's retention. */
void errands_follow_job(struct server *server, const struct job_record *record);
/* The searches and runs that someone waits for, and how far each is. */
json_t *errands_describe(const struct server *server);
void errands_stop_background(struct server *server);
