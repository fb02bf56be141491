/* Many jobs at a glance: what reports, builds and metrics read. All are store_tasks that give arrays of rows. */
#pragma once

#include "store/store.h"

/* The newest "limit" builds. */
store_task summaries_builds;
/* The jobs of the build with this "id", oldest first. */
store_task summaries_build_jobs;
/* The newest jobs, back to the last long pause, oldest first. */
store_task summaries_recent_jobs;
/* Of the newest compiles: the "limit" files that take the most CPU, and the kernels that are worst off. */
store_task summaries_costliest_files, summaries_costliest_kernels;
/* What "target_id" cost at each of its last commits, or without git in each of its last jobs; oldest first. */
store_task summaries_trend;
/* The newest answers that have a cause, the newest jobs that hit a limit and have none, and the newest tunings. */
store_task summaries_blowups, summaries_unexplained, summaries_tunings;
/* Of all time, by host and outcome. */
store_task summaries_totals;
