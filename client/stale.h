/* An answer of `why` is about a snapshot, which the files may have left behind. */
#pragma once

#include "base/json.h"

/* Warns on stderr when the lines that the best cause quotes are no longer in their place. */
void stale_warn(const json_t *answer);
