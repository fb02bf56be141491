/* A compile that a question is about: one from the history, or a command that hasn't run. */
#pragma once

#include "probe/measurement.h"
#include "protocol/limits.h"

/* Owns everything in it. A string that isn't known is NULL. */
struct job {
    int64_t id; /* 0 for a command */
    struct strings argv;
    char *cwd, *source, *snapshot, *toolkit;
    struct limits limits;
    bool was_retried; /* so its figures are those of cheaper flags */
    bool discards_output, has_olimit;
    struct measurement measured;
};

typedef VEC(struct job) job_list;

/* Needs job_fini even when it fails. */
int job_read(struct job *job, const json_t *json, struct error *err);
void job_fini(struct job *job);
void job_free_list(job_list *jobs);
/* Its id, or null for a command. */
json_t *job_id_json(const struct job *job);
