/* The errands that compile or run something, within their own process. Each takes its task (see errand_main.h). */
#pragma once

#include "base/error.h"
#include "base/json.h"

json_t *errand_search_why(const json_t *task, struct error *err);
json_t *errand_search_profile(const json_t *task, struct error *err);
json_t *errand_search_tune(const json_t *task, struct error *err);
json_t *errand_search_run(const json_t *task, struct error *err);
/* `ptxwatchd --runner PLAN`: the part of a GPU run that happens on a cluster's node. */
int errand_search_runner_main(const char *plan);
