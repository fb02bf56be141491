/* Spreading a short piece of work over a few cores. */
#pragma once

#include <stddef.h>

/* Calls `work` once for each index below `count`, on several threads. All have ended when it returns. */
void parallel_for(size_t count, void (*work)(void *context, size_t index), void *context);
