/* What NVRTC's front end preprocessed, with the markers and #include lines that `gcc -E -dI` would give. */
#pragma once

#include "base/text.h"

/* Appends the unit, without what NVRTC includes by itself. `folders` are those that headers were searched in. */
void markers_rewrite(const char *preprocessed, const struct strings *folders, struct text *unit);
