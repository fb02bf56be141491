/*
 * What `why`, `run` and `tune` found, in the history. All are store_tasks, and those that write belong in a
 * transaction. What is saved gets a "key", "host" and "finished_at" unless it has them.
 */
#pragma once

#include "store/store.h"

/* Stores "answer" for "job_id" and "question", in place of an earlier one. If that says more it stays, and is given
 * as {"answer"}. */
store_task answers_save_search;
/* Gives {"job"} for "job" (see lookup_job). */
store_task answers_recall_job;
/* Stores the profile in "answer" for "job_id", in place of an earlier one; and gives it back as the next does. */
store_task answers_save_profile, answers_recall_profile;
/* Gives {"job", "answer"} for "job": the answer is the complete one to "question", or null. */
store_task answers_recall_search;
/* Stores each of "runs", which are answers of `run`. */
store_task answers_save_runs;
/* Gives {"launch"}: the one that the kernel with this "symbol" was last run with. */
store_task answers_recall_launch;
/* Stores "answer" for "job_id". */
store_task answers_save_tuning;

/* Whether a new answer of `why` or `why --build` must yield to the stored one, which says more. */
bool answers_say_less(const json_t *answer, const json_t *stored);
