/* The compile under study: its command, its sources as they were, and the means to compile variants of it. */
#pragma once

#include "nvcc/snapshot.h"
#include "probe/prober.h"
#include "probe/question.h"
#include "profile/code_map.h"

/* Owns everything but the question. */
struct subject {
    const struct question *question;
    struct snapshot snapshot;
    struct command command;
    struct program program;
    struct source *main_source; /* NULL for a link of objects alone */
    struct code_map code_map;
    struct prober prober;
    struct limits job_limits;
    int64_t memory_cap; /* of any one probe */
    bool is_relinked;   /* a link whose objects were replaced by their sources */
    char *toolkit;      /* its release, or NULL */
    char *arch;

    struct probe *preprocessed, *line_info; /* NULL until subject_start_reading, or if they can't be had */
    bool is_parsed;
};

/* Needs subject_fini even when it fails. */
int subject_init(struct subject *subject, const struct question *question, struct error *err);
void subject_fini(struct subject *subject);
/* Chooses the architecture of narrow probes; `arch` may be NULL. */
void subject_narrow_to(struct subject *subject, const char *arch);
/* Submits the probes that subject_read needs. `cpu_s` caps the one for PTX. */
void subject_start_reading(struct subject *subject, double cpu_s);
/* Parses the sources, and reads the PTX into the profile if it came in time. */
void subject_read(struct subject *subject);
struct limits subject_limits(const struct subject *subject, double cpu_s);
/* A path as answers give it: relative to the job's folder when it lies below it. Points into `path`. */
const char *subject_path(const struct subject *subject, const char *path);
