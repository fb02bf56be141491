/* Writing jobs to the history. All are store_tasks, and all but the last belong in a transaction. */
#pragma once

#include "store/store.h"

/*
 * Both take a job_record as JSON, which is how it crosses to the store's thread and how spools and exports hold it.
 * jobs_finish gives {"id"}, needs no jobs_begin before it, and leaves a job that already has a real outcome as it
 * is: then it also gives "known".
 */
store_task jobs_begin, jobs_finish;
/* Marks the unfinished job with this "key" as lost, or all of them when there is no key. */
store_task jobs_mark_lost;
/* Moves the records in the "spool" folder into the history. */
store_task jobs_import_spool;
