#ifndef SURVEY_H
#define SURVEY_H

enum { RAY_LEGS = 2, STRATA = 14, SHOTS_PER_RAY = 12, SINC_TAPS = 8 };

typedef struct {
    float thickness[STRATA];
    float velocity[STRATA];
} earth_t;

typedef struct {
    float station[RAY_LEGS]; /* source, receiver */
    int first_sample;
} trace_t;

#endif
