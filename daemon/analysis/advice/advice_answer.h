/* `why --build`: what to change first, and what that saves. It never writes to the user's tree. */
#pragma once

#include "advice/build.h"

json_t *advice_answer(const struct build_question *question);
