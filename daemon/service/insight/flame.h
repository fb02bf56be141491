/* A profile as one HTML page with a flame graph, in the report's style. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Takes an answer of `profile`, and gives {"html"}. */
json_t *flame_html(const json_t *profile, struct error *err);
