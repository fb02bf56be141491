/* What to expect of a job: what the same compile needed last time, or else what its neighbours needed. */
#pragma once

#include "protocol/job_record.h"

/* What an earlier job may have in common with this one, from the most telling to the least. */
enum kinship { SAME_COMPILE, SAME_FILE, SAME_FOLDER, SAME_BUILD, SAME_PROGRAM, KINSHIP_COUNT };

/* The keys under which the forecast remembers a job, one for each kinship. A key of 0 is none. */
struct kin {
    uint64_t keys[KINSHIP_COUNT];
    int pipelines;
    int64_t guess_bytes;
};

struct need {
    int64_t bytes;
    double seconds; /* 0 unless it is known */
    bool known;
};

/* Of a fixed size: what hasn't been compiled for long is forgotten. Empty when zeroed. */
struct forecast {
    struct memory *memories;
};

/* 0 for NULL, and only then. */
uint64_t forecast_key(const char *text, uint64_t seed);
struct kin forecast_kin(const struct job_record *record);
struct need forecast_need(const struct forecast *forecast, const struct kin *kin);
/* From a job that has ended. */
void forecast_learn(struct forecast *forecast, const struct job_record *record);
/* From a job that needs at least this much: it raises or lowers the guess for new files of its folder or build. */
void forecast_warn_neighbours(struct forecast *forecast, const struct kin *kin, int64_t bytes);
void forecast_fini(struct forecast *forecast);
