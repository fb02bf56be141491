/* What is wrong with a compile, and how much of it is left in a probe. */
#pragma once

#include "probe/prober.h"
#include "search/site.h"

#include <regex.h>

/* Owns its failure and its pattern. */
struct symptom {
    enum metric metric;
    struct failure failure; /* for METRIC_ERROR */
    bool has_pattern;
    regex_t pattern;
};

const char *symptom_metric_name(enum metric metric);
/* Reads "metric" and "match". The metric stays METRIC_NONE when neither is given. Needs symptom_fini. */
int symptom_init(struct symptom *symptom, const json_t *params, struct error *err);
/* Looks at the job's record: picks the metric unless one was asked for, and finds the failure in its messages. */
void symptom_diagnose(struct symptom *symptom, const json_t *record, const char *messages);
/* Whether a compile's messages show the failure. */
bool symptom_shows(const struct symptom *symptom, const char *messages);
/* A record's seconds, bytes or registers. Kernels of another architecture than `arch` are left out, unless it is
 * NULL. */
double symptom_figure(enum metric metric, const json_t *record, const char *arch);
/* The kernel of a record that has most of the figure, or NULL. */
const json_t *symptom_worst_kernel(enum metric metric, const json_t *record);
/* The figure of a probe: infinite if it was stopped for having too much, and NAN if it tells nothing. */
double symptom_cost(const struct symptom *symptom, const struct probe *probe, const char *arch);
void symptom_fini(struct symptom *symptom);
