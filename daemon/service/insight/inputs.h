/* The files that a compile reads, and whether they changed since it ran or since a baseline was written. */
#pragma once

#include "base/json.h"
#include "nvcc/snapshot.h"

/*
 * Each takes a compile as compiles.h describes it. The scan of its #include lines needs
 * no compiler and no more of the command than a baseline holds, so it gives the same in any checkout.
 */

/* Sets "include_flags" to the job's include folders that lie in the project and aren't among the compile's flags.
 */
void inputs_note_folders(json_t *compile, const json_t *job, const char *folder);
/* Reads the files as they are now. Needs snapshot_fini. */
void inputs_read(struct snapshot *snapshot, const json_t *compile);
/* The same, and gives a new object with the "digest" of their text, the time "changed_s" of the
 * newest change, and the other source files that are "included". */
json_t *inputs_scan(const json_t *compile);
/* Compares the files with the job's snapshot. Sets "stale" if they differ, and "included" as above. */
void inputs_compare_with_snapshot(json_t *compile, const char *snapshots);
