/* A profile on one screen. */
#pragma once

#include "base/json.h"

/* The costliest rows, and the rest of each kind as one. */
void render_profile_rows(const json_t *profile);
void render_profile(const json_t *profile);
