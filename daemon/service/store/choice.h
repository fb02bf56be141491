/* The job that `why` and `profile` are about when the user names none. */
#pragma once

#include "store/store.h"

/*
 * Gives the newest job's id as "job_id". If that job is one of several in a build, it gives instead the one of them
 * that most needs explaining, or that has the most of the "metric" in the input, together with its "source",
 * "output" and "flags", the "build", the number of "jobs" in that, and the "reason" in words.
 */
store_task choice_of_job;
