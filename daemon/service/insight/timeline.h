/* A build over time: which jobs ran side by side, and how much memory they held together. */
#pragma once

#include "store/store.h"

#define TIMELINE_STEPS 2000

struct timeline {
    json_t *build;   /* NULL for the newest jobs, when they are of no build */
    json_t *jobs;    /* oldest first, each with its "start_s" and "lane" */
    bool is_partial; /* the build has jobs of other projects too, which are left out */
    int lanes;
    double wall_s, peak_bytes;
    double bytes[TIMELINE_STEPS]; /* at even steps of wall_s */
};

/* Of the "build" in `input`, or else of the newest jobs of its "project" and "host", or else of whatever ran last.
 * With a "project", it has no job of another. Needs timeline_fini even when it fails. */
int timeline_load(struct timeline *timeline, struct store *store, const json_t *input, struct error *err);
/* A new input for that: a row of projects_rank, which may be NULL, with the "build" that `input` names. */
json_t *timeline_choice(const json_t *project, const json_t *input);
void timeline_fini(struct timeline *timeline);
/* A job's file, or else its program. Points into the job. */
const char *timeline_label(const json_t *job);

/* The socket's `build`, and its `trace`, which is in Chrome's trace event format. */
store_task timeline_summary, timeline_trace;
