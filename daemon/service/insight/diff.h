/* Two jobs, or two builds, side by side: their costs and kernels, and what changed in source, flags and toolkit. */
#pragma once

#include "store/store.h"

/* Takes the parameters of the socket's `diff`. `snapshots` is the folder of them. */
json_t *diff_answer(struct store *store, const char *snapshots, const json_t *params, struct error *err);
