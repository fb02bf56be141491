/* A job's memory curve and its stages, drawn over one axis of time. */
#pragma once

#include "base/json.h"

/* Draws nothing for a job that was too short to sample. */
void render_timeline(const json_t *job);
