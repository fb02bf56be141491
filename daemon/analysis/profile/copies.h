/* How many copies of each function and of each loop's body the PTX holds. */
#pragma once

#include "profile/code_map.h"

/* Sets `most_copies` and `all_copies` of the nodes. */
void copies_count(const struct code_map *map);
