/* A GPU run on a cluster's node: `ptxwatchd --runner PLAN` under a keeper there, with the answer on its stdout. */
#pragma once

#include "device/run.h"
#include "executor/executor.h"
#include "protocol/home.h"

/* As run_kernel, or as replay_run for a captured launch. Without an `executor` it runs on this machine. */
json_t *remote_run(struct executor *executor, const struct home *home, const struct run_plan *plan,
                   struct error *err);
/* The node's side. Returns the exit status. */
int remote_serve(const json_t *plan, json_t *(*recall)(const char *symbol));
