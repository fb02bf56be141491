/* Measuring the objects that a compiler cache delivered. With CCACHE_PREFIX a hit runs nothing of ours, so the
 * history has no job for it, or only an older one. */
#pragma once

#include "store/store.h"

/*
 * Brings the compiles of the history up to date with the objects on disk, and appends a compile for each other
 * object under "folder", or in a CMake build folder of it, that is named after a source and is newer than all that
 * the source includes. Such compiles have no job, time or memory, and say where they were "measured_in". `accepted`
 * holds the baseline's compiles.
 */
void cache_hits_measure(json_t *compiles, struct store *store, const json_t *input, const json_t *accepted);
