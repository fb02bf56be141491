/* Where the kernels of a compile are defined, which may be in a header or a later source. */
#pragma once

#include "base/json.h"

/* Sets "file" and "line" of each finding with a "symbol" that the snapshot defines below `folder`. */
void definitions_locate(json_t *findings, const char *snapshots, const char *snapshot_name, const char *folder);
