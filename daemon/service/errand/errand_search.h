/* The errands that compile or run something, within their own process. Each takes its task (see errand_main.h). */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "probe/question.h"
#include "store/store.h"

json_t *errand_search_why(const json_t *task, struct error *err);
json_t *errand_search_profile(const json_t *task, struct error *err);
json_t *errand_search_tune(const json_t *task, struct error *err);
json_t *errand_search_run(const json_t *task, struct error *err);
/* `ptxwatchd --runner PLAN`: the part of a GPU run that happens on a cluster's node. */
int errand_search_runner_main(const char *plan);

/* Makes the task's question, and gives what `answer` says. A question about a build has an empty job. */
json_t *errand_search_ask(const json_t *task, json_t *(*answer)(const struct question *, struct error *),
                          struct error *err);
/* Asks the history, from within errand_search_ask. Takes the reference to `input`. */
json_t *errand_search_read(store_task *task, json_t *input, struct error *err);
