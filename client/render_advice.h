/* The answer of `why --build` as text. */
#pragma once

#include "base/json.h"

void render_advice(const json_t *answer);
/* The first patch on stdout, byte for byte; anything else that it needs goes to stderr. */
void render_advice_patch(const json_t *answer);

/* The same for the first suggestion that has one, if there is any. */
void render_advice_suggestion(const json_t *answer);

/* One saving that was seen and not taken. */
void render_advice_left(const json_t *left);

/* The patch of the advice with this number, proven or not. */
void render_advice_numbered_patch(const json_t *answer, size_t number);
