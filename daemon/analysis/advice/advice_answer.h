/* `why --build`: what to change first, and what that saves. It never writes to the user's tree. */
#pragma once

#include "change/build.h"

/*
 * Gives the answer, or NULL for a question that can't be asked. Unless `first_of` is NULL, only the kinds with
 * those names are tried, and only until one has a fix that is worth making first.
 */
json_t *advice_answer(const struct question *question, struct build *build, const struct strings *first_of,
                      struct error *err);
