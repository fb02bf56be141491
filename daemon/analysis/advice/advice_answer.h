/* `why --build`: what to change first, and what that saves. It never writes to the user's tree. */
#pragma once

#include "advice/advisor.h"

/*
 * Gives the answer, or NULL for a question that can't be asked. With a request, it ends as soon as it
 * has a fix that is worth making first.
 */
json_t *advice_answer(const struct question *question, struct build *build, const struct fix_request *request,
                      struct error *err);
