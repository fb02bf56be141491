/* A job's calls as the command that replays them (see tool.h), and the files that this command reads. */
#pragma once

#include "nvcc/snapshot.h"
#include "protocol/jit_wire.h"
#include "protocol/job_record.h"

/* A compile's request, or those of a link so far. Owns them. */
typedef VEC(struct jit_message) request_list;

/* Owns everything in it. */
struct description {
    struct command command;
    struct snapshot given; /* what was passed in memory, under paths that needn't exist */
    char *source;          /* ends in the name that the program gave */
    char *kernel;          /* its first kernel, which names the job where `source` is no lasting file; else NULL */
};

void description_init(struct description *description, const request_list *requests);
void description_fini(struct description *description);
/* Rewrites the record's source, output, file, project and flags. */
void description_name_job(const struct description *description, struct job_record *record);
/* Names a link again, by the first kernel that it made, if its inputs gave no name. */
void description_name_by_kernel(struct description *description, const char *symbol, struct job_record *record);
