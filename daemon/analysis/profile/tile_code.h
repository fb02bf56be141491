/*
 * Tile kernels (`__tile_global__`, with nvcc's --enable-tile) go from cicc to tileiras as bytecode, so the PTX
 * doesn't show them. A code map of the PTX alone would put all of a file's code on the kernels beside them.
 */
#pragma once

#include "probe/measurement.h"
#include "profile/code_map.h"

/* Adds the compile's tile kernels to a map that has been read, each as heavy as its machine code. */
void tile_code_add(struct code_map *map, const struct program *program, const struct measurement *compile,
                   const char *arch);
