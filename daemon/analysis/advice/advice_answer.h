/* `why --build`: what to change first, and what that saves. It never writes to the user's tree. */
#pragma once

#include "change/build.h"

/* Gives the answer, or NULL for a question that can't be asked. */
json_t *advice_answer(const struct question *question, struct build *build, struct error *err);
