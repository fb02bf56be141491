/* Where the kernels of a compile are defined, which may be in a header or a later source. */
#pragma once

#include "base/json.h"

/* Sets "file" and "line" of each finding whose "kernel" or "template" is defined below `folder`,
 * in the "snapshot" of `compile`, or on disk if it has none. */
void definitions_locate(json_t *findings, const json_t *compile, const char *snapshots, const char *folder);
