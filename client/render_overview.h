/* The answer of `profile --build` as text. */
#pragma once

#include "base/json.h"

/* Its totals, stages and architectures. */
void render_build_heading(const json_t *profile);
/* That, and all else that is known without a profile. */
void render_overview(const json_t *profile);
/* What the profiles add. */
void render_build_rows(const json_t *profile);
