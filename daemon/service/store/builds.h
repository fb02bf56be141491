/* A whole build in the history, for `profile --build` and `why --build`. All are store_tasks. */
#pragma once

#include "store/store.h"

/*
 * The "build" that is named, with its "compiles", oldest first and each with its stages; its largest "kernels" by
 * name; and the "rows" of its complete profiles, summed. A few queries, however many jobs it has.
 */
store_task builds_read;
/* The kernels that several compiles of the build "id" hold with the same code, each with the ids of its "jobs". */
store_task builds_repeated_kernels;
/* Gives the row at "position" of the profile of "job_id", with all its keys. */
store_task builds_profile_row;
/* Stores "answer", in place of its build's earlier one. It belongs in a transaction. */
store_task builds_save_advice;
/* Gives {"answer"} for "build": the complete one, unless the build has had more jobs since; or null. */
store_task builds_recall_advice;
/* The same for the build "id", also when the answer isn't complete. */
store_task builds_known_advice;
