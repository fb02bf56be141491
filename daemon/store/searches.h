/* The answers of `why` in the history. Both are store_tasks. */
#pragma once

#include "store/store.h"

/* Stores "answer" for "job_id" and "question", in place of an earlier one. Belongs in a transaction. */
store_task searches_save;
/* Gives {"job", "answer"} for "job" (see jobs_find): the answer is the complete one to "question", or null. */
store_task searches_recall;
