/* GPU runs in the history. Both are store_tasks. */
#pragma once

#include "store/store.h"

/* Stores the answer of `run`. */
store_task runs_save;
/* Gives {"launch"}: the one that the kernel with this "symbol" was last run with. */
store_task runs_recall_launch;
