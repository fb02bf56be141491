/* `history`: jobs filtered and sorted, quickly however many there are. */
#pragma once

#include "store/store.h"

#define LISTING_MOST_JOBS 10000
#define LISTING_KEYS "limit offset newest source cwd kernel outcome build host since until sort brief most_kernels"

/* Takes the parameters of the socket's `history`. */
store_task listing_jobs;
