/* The summary of one build. */
#pragma once

#include "base/json.h"

#include <stdio.h>

void render_build(FILE *stream, const json_t *build);
