/* What a search knows before it has its answer, on stderr. */
#pragma once

#include "base/json.h"

void render_preview(const json_t *preview);
