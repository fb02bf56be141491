/* Forgetting old jobs. One with a cause stays, and loses only its snapshot. */
#pragma once

#include "protocol/home.h"
#include "store/store.h"

/*
 * Works in short transactions of its own, so that builds go on. `age_s` may be 0 for no limit; `bytes` counts the
 * database and the snapshots. Gives the jobs "removed", those that would have been but are "kept_for_causes", and
 * the "bytes" left.
 */
json_t *retention_apply(struct store *store, const struct home *home, double age_s, int64_t bytes,
                        struct error *err);
