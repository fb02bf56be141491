/* Jobs in the history. All are store_tasks; those that write belong in a transaction. */
#pragma once

#include "store/store.h"

/* Both take a keeper's record. jobs_finish gives {"id"}, and needs no jobs_begin before it. */
store_task jobs_begin, jobs_finish;
/* Marks the unfinished job with this "key" as lost, or all of them when there is no key. */
store_task jobs_mark_lost;
/* Moves the records in the "spool" folder into the history. Runs its own transactions. */
store_task jobs_import_spool;

/* Gives the job that "job" names: an id, "last" (the default) or a source's absolute path. */
store_task jobs_find;
/* Gives up to "limit" jobs, newest first. */
store_task jobs_list;
/* Gives the newest successful jobs of "source" that came before the id "before", if that is given. */
store_task jobs_list_earlier;
/* Gives the newest successful job that wrote "output". */
store_task jobs_find_producer;
