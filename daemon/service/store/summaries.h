/* Many jobs at a glance: what reports, builds and metrics read. All are store_tasks that give arrays of rows. */
#pragma once

#include "store/store.h"

/* The newest "limit" builds. */
store_task summaries_builds;
/* The jobs of the build with this "id", oldest first. */
store_task summaries_build_jobs;
/* The newest jobs, perhaps but for those of another "project" or "host",
 * back to the last long pause, oldest first. */
store_task summaries_recent_jobs;
/* Of the newest compiles on all hosts, the "limit" that take the most CPU. */
store_task summaries_costliest_files;
/* The same for a "project" on a "host", each with whether it "is_counted" in the full build. And the "limit"
 * templates there that are worst off, each with its worst kernel's figures, and the "count" and the code of all. */
store_task summaries_project_files, summaries_project_kernels;
/* What "target_id" cost at each of its last commits, or without git in each of its last jobs; oldest first. */
store_task summaries_trend;
/* The newest answers that have a cause, the newest jobs that hit a limit and have none, and the newest tunings;
 * of the "project" with its "repository", and of the "host", where those are given. */
store_task summaries_blowups, summaries_unexplained, summaries_tunings;
/* Of all time, by host and outcome. */
store_task summaries_totals;
/* The "id" of each job of the "build" that is of another checkout than that of the "project" and its "repository",
 * and wasn't started from within the project, as a submodule's are. Generated files are of no checkout. */
store_task summaries_foreign_jobs;
